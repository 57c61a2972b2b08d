// SPDX-License-Identifier: MIT
// Pieces that only some of Godot's shaders need.

// [screen]
uniform sampler2D screen_texture : hint_screen_texture, filter_linear, repeat_disable;
// [depth]
uniform sampler2D depth_texture : hint_depth_texture, filter_nearest, repeat_disable;
// [linear_color]
// Godot decodes a color parameter only where it blends in linear light.
vec3 fx_linear(vec3 color, float is_srgb) {
    vec3 curve = pow((max(color, 0.04) + 0.055) / 1.055, vec3(2.4));
    return mix(color, mix(color / 12.92, curve, step(0.04045, color)), is_srgb);
}

// [origin_2d]
    // A meter is 100 pixels.
    mat4 fx_to_screen = SCREEN_MATRIX * CANVAS_MATRIX * MODEL_MATRIX;
    fx_place = vec3(0.5 + vec2(0.5, -0.5) * fx_to_screen[3].xy, 100.0 * length((CANVAS_MATRIX * MODEL_MATRIX)[0].xy));
    fx_place.z *= 0.5 * abs(SCREEN_MATRIX[1].y);
// [screen_3d]
    vec4 fx_clip = PROJECTION_MATRIX * MODELVIEW_MATRIX[3];
    float fx_w = max(fx_clip.w, 1e-4);
    float fx_focal = PROJECTION_MATRIX[1].y;
    float fx_meter = 0.5 * abs(fx_focal) * length(MODEL_MATRIX[0].xyz) / fx_w;
    vec2 fx_center = 0.5 + 0.5 * vec2(1.0, sign(fx_focal)) * fx_clip.xy / fx_w;
    fx_place = vec3(fx_center, MODELVIEW_MATRIX[3].z < 0.0 ? fx_meter : 0.0);
    // The quad covers the screen, at the node's depth.
    POSITION = vec4(UV * 2.0 - 1.0, clamp(fx_clip.z / fx_w, CLIP_SPACE_FAR + 1e-6, 0.9999), 1.0);

// [ray_2d]
    fx_place = vec3(0.0);
// [ray_3d]
    vec3 fx_ray = PROJECTION_MATRIX[3].w > 0.5 ? vec3(0.0, 0.0, -1.0) : (MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz;
    fx_place = fx_ray * mat3(normalize(MODELVIEW_MATRIX[0].xyz), normalize(MODELVIEW_MATRIX[1].xyz), normalize(MODELVIEW_MATRIX[2].xyz));
