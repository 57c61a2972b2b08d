// SPDX-License-Identifier: MIT
// Pieces that only some of Godot's shaders need.

// [screen]
uniform sampler2D screen_texture : hint_screen_texture, filter_linear, repeat_disable;
// [depth]
uniform sampler2D depth_texture : hint_depth_texture, filter_nearest, repeat_disable;
// [soft_fade]
// With 0 here, the shader needs no copy of the screen's depth.
#define SOFT_FADE $on
#if SOFT_FADE
uniform sampler2D depth_texture : hint_depth_texture, filter_nearest, repeat_disable;
#endif
// [placing]
// Set by the script: whether its object faces the camera, and where it lies within that object.
uniform bool object_billboard = false;
uniform mat4 object_place;
// [exit]
// Set by the script: a sphere round the camera that the far view is drawn for.
uniform vec4 object_viewer = vec4(0.0, 0.0, 0.0, 1.0e30);
uniform sampler2D exit_texture : source_color, filter_linear, repeat_disable;
// [holes]
// Set by the script: this one, then those drawn before it. Each is a place and a reach in the world.
uniform vec4 object_holes[8];
// [linear_color]
// Godot decodes a color parameter only where it blends in linear light.
vec3 fx_linear(vec3 color, float is_srgb) {
    vec3 curve = pow((max(color, 0.04) + 0.055) / 1.055, vec3(2.4));
    return mix(color, mix(color / 12.92, curve, step(0.04045, color)), is_srgb);
}

// [billboard]
    mat4 fx_model = MODEL_MATRIX;
    if (object_billboard) {
        mat4 fx_root = MODEL_MATRIX * inverse(object_place);
        mat4 fx_turned = mat4(INV_VIEW_MATRIX[0] * length(fx_root[0].xyz), INV_VIEW_MATRIX[1] * length(fx_root[1].xyz), INV_VIEW_MATRIX[2] * length(fx_root[2].xyz), fx_root[3]);
        fx_model = fx_turned * object_place;
        MODELVIEW_MATRIX = VIEW_MATRIX * fx_model;
    }
// [viewer]
    VERTEX *= step(distance(INV_VIEW_MATRIX[3].xyz, object_viewer.xyz), object_viewer.w);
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
// [particle_2d]
    fx_place = vec3(INSTANCE_CUSTOM.y / max(INSTANCE_CUSTOM.w, 1e-4), INSTANCE_CUSTOM.z, 0.0);
// [particle_3d]
    mat4 fx_facing = mat4(INV_VIEW_MATRIX[0], INV_VIEW_MATRIX[1], INV_VIEW_MATRIX[2], MODEL_MATRIX[3]);
    MODELVIEW_MATRIX = VIEW_MATRIX * fx_facing;
    VERTEX.xy = mat2(vec2(cos(INSTANCE_CUSTOM.x), -sin(INSTANCE_CUSTOM.x)), vec2(sin(INSTANCE_CUSTOM.x), cos(INSTANCE_CUSTOM.x))) * VERTEX.xy;
    VERTEX *= length(MODEL_MATRIX[0].xyz);
// [axes_2d]
    // The script scales the node to pixels a meter. The eye is far off, so that the view is flat.
    vec3 fx_x = vec3(1.0, 0.0, 0.0);
    vec3 fx_y = vec3(0.0, 0.0, 1.0);
    vec3 fx_from = vec3(0.0, -1000.0, 0.0);
    float fx_angle = 0.001 / length((CANVAS_MATRIX * MODEL_MATRIX)[0].xy);
// [corner_2d]
    VERTEX = $corner.xz * vec2(1.0, -1.0);
// [axes_3d]
    bool fx_is_flat = PROJECTION_MATRIX[3].w > 0.5;
    mat3 fx_z_up = mat3(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), vec3(0.0, -1.0, 0.0));
    vec3 fx_x = fx_z_up * fx_model[0].xyz;
    vec3 fx_y = fx_z_up * fx_model[1].xyz;
    vec3 fx_from = fx_z_up * (fx_is_flat ? INV_VIEW_MATRIX[2] * 1000.0 : INV_VIEW_MATRIX[3] - fx_model[3]).xyz;
    float fx_angle = (fx_is_flat ? 0.002 : 2.0) / abs(PROJECTION_MATRIX[1].y * VIEWPORT_SIZE.y);
// [corner_3d]
    VERTEX = fx_model[3].xyz + $corner.xyz * fx_z_up;
    MODELVIEW_MATRIX = VIEW_MATRIX;
// [data]
    fx_varied = $data;
// [gap]
#if SOFT_FADE
    float fx_stored = mix(CLIP_SPACE_FAR, 1.0, textureLod(depth_texture, SCREEN_UV, 0.0).r);
    vec4 fx_behind = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, fx_stored, 1.0);
    float fx_clearance = min(VERTEX.z - fx_behind.z / fx_behind.w, 1000.0);
#else
    float fx_clearance = -1.0;
#endif
// [overlap]
    // Godot copies the screen once for all, so where holes overlap each pixel goes to the nearest.
    vec2 fx_claims = vec2(0.0);
    for (int i = 0; i < 8; i++) {
        vec4 fx_hole = PROJECTION_MATRIX * VIEW_MATRIX * vec4(object_holes[i].xyz, 1.0);
        vec2 fx_off = 2.0 * fx_screen - 1.0 - vec2(1.0, sign(PROJECTION_MATRIX[1].y)) * fx_hole.xy / max(fx_hole.w, 1e-4);
        float fx_reach = fx_hole.w > 1e-4 ? object_holes[i].w * abs(PROJECTION_MATRIX[1].y) / fx_hole.w : 0.0;
        float fx_claim = pow(max(fx_reach / (length(fx_off * vec2(VIEWPORT_SIZE.x / VIEWPORT_SIZE.y, 1.0)) + 2e-4) - 1.0, 0.0), 4.0);
        fx_claims += i == 0 ? vec2(fx_claim, 0.0) : vec2(0.0, fx_claim);
    }
    fx_tint.a *= fx_claims.y > 0.0 ? fx_claims.x / (fx_claims.x + fx_claims.y) : 1.0;
