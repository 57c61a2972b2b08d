// SPDX-License-Identifier: MIT
// Pieces that only some of Godot's shaders need.

// [screen]
uniform sampler2D screen_texture : hint_screen_texture, filter_linear, repeat_disable;
// [depth]
uniform sampler2D depth_texture : hint_depth_texture, filter_nearest, repeat_disable;
// [exit]
uniform sampler2D exit_texture : source_color, filter_linear, repeat_disable;
// [holes]
// Set by the script: this one, then those drawn before it. Each is a place in UV and a reach in frame heights.
uniform vec3 object_holes[8];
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
// [particle_2d]
    fx_place = vec3(INSTANCE_CUSTOM.y / max(INSTANCE_CUSTOM.w, 1e-4), INSTANCE_CUSTOM.z, 0.0);
// [particle_3d]
    mat4 fx_facing = mat4(INV_VIEW_MATRIX[0], INV_VIEW_MATRIX[1], INV_VIEW_MATRIX[2], MODEL_MATRIX[3]);
    MODELVIEW_MATRIX = VIEW_MATRIX * fx_facing;
    VERTEX.xy = mat2(vec2(cos(INSTANCE_CUSTOM.x), -sin(INSTANCE_CUSTOM.x)), vec2(sin(INSTANCE_CUSTOM.x), cos(INSTANCE_CUSTOM.x))) * VERTEX.xy;
    VERTEX *= length(MODEL_MATRIX[0].xyz);
// [body_2d]
    // The script scales the node to pixels a meter. The eye is far off, so that the view is flat.
    vec4 fx_tint = COLOR;
    vec3 fx_x = vec3(1.0, 0.0, 0.0);
    vec3 fx_y = vec3(0.0, 0.0, 1.0);
    vec3 fx_from = vec3(0.0, -1000.0, 0.0);
    float fx_angle = 0.001 / length((CANVAS_MATRIX * MODEL_MATRIX)[0].xy);
    VERTEX = $corner.xz * vec2(1.0, -1.0);
    fx_vertex_color = $color;
// [body_3d]
    vec4 fx_tint = vec4(1.0);
    mat3 fx_z_up = mat3(vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0), vec3(0.0, -1.0, 0.0));
    vec3 fx_x = fx_z_up * MODEL_MATRIX[0].xyz;
    vec3 fx_y = fx_z_up * MODEL_MATRIX[1].xyz;
    vec3 fx_from = fx_z_up * (INV_VIEW_MATRIX[3] - MODEL_MATRIX[3]).xyz;
    float fx_angle = 2.0 / abs(PROJECTION_MATRIX[1].y * VIEWPORT_SIZE.y);
    fx_angle /= PROJECTION_MATRIX[3].w > 0.5 ? length(fx_from) : 1.0;
    POSITION = PROJECTION_MATRIX * VIEW_MATRIX * (MODEL_MATRIX[3] + vec4($corner.xyz * fx_z_up, 0.0));
    fx_vertex_color = $color;
// [gap]
    float fx_stored = mix(CLIP_SPACE_FAR, 1.0, textureLod(depth_texture, SCREEN_UV, 0.0).r);
    vec4 fx_behind = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, fx_stored, 1.0);
    float fx_clearance = min(VERTEX.z - fx_behind.z / fx_behind.w, 1000.0);
// [overlap]
    // Godot copies the screen once for all, so where holes overlap each pixel goes to the nearest.
    vec2 fx_claims = vec2(0.0);
    for (int i = 0; i < 8; i++) {
        vec2 fx_off = (fx_screen - object_holes[i].xy) * vec2(VIEWPORT_SIZE.x / VIEWPORT_SIZE.y, 1.0);
        float fx_claim = pow(max(object_holes[i].z / (length(fx_off) + 1e-4) - 1.0, 0.0), 4.0);
        fx_claims += i == 0 ? vec2(fx_claim, 0.0) : vec2(0.0, fx_claim);
    }
    fx_tint.a *= fx_claims.y > 0.0 ? fx_claims.x / (fx_claims.x + fx_claims.y) : 1.0;
