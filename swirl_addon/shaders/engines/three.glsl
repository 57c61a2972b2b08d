// SPDX-License-Identifier: MIT
// Pieces of three.js's shaders.

// [varyings]
varying vec2 fx_at;
varying vec3 fx_place;
varying vec3 fx_view;
varying vec4 fx_vertex_color;
varying vec4 fx_varied;
varying float fx_distance;  // of the object, along the view

// [depth]
// How far along the view the scene is, whichever way its depth is stored. The sky, and a missing texture, are far away.
float fx_scene_distance(vec2 at) {
    float stored = textureLod(depth_texture, at, 0.0).r;
    if (stored <= 0.0 || stored >= 1.0) return 1e9;
#ifdef USE_LOGARITHMIC_DEPTH_BUFFER
    if (!isOrthographic) return exp2(2.0 * stored / logDepthBufFC) - 1.0;
#endif
#ifndef USE_REVERSED_DEPTH_BUFFER
    stored = 2.0 * stored - 1.0;
#endif
    return (projectionMatrix[3].z - stored * projectionMatrix[3].w) / (projectionMatrix[2].z - stored * projectionMatrix[2].w);
}

// [corner]
    mat3 fx_z_up = mat3(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 0.0);
    vec3 fx_x = fx_z_up * modelMatrix[0].xyz;
    vec3 fx_y = fx_z_up * modelMatrix[1].xyz;
    vec3 fx_from = fx_z_up * (isOrthographic ? vec3(0.0, 0.0, 1000.0) * mat3(viewMatrix) : cameraPosition - modelMatrix[3].xyz);
    float fx_angle = (isOrthographic ? 0.002 : 2.0) / (projectionMatrix[1].y * screen_size.y);
    fx_view = modelViewMatrix[3].xyz + mat3(viewMatrix) * ($corner.xyz * fx_z_up);
    gl_Position = projectionMatrix * vec4(fx_view, 1.0);
// [data]
    fx_varied = $data;
