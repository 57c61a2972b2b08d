// SPDX-License-Identifier: MIT
// The stages that put effects into the viewport.

// [mipped]
#define FX_READ(map, at) texture(map, at)
// [unmipped]
#define FX_READ(map, at) textureLod(map, at, 0.0)

// [storage]
vec2 fx_in_file(vec2 uv, vec4 storage) {
    vec2 swapped = mix(uv, uv.yx, storage.x);
    return mix(swapped, 1.0 - swapped, storage.yz);
}

// [background]
vec3 fx_background() {
    vec2 uv = gl_FragCoord.xy / u_region;
    vec2 square = floor(gl_FragCoord.xy / u_pattern.y);
    float along = u_pattern.x == 1.0 ? 1.0 - uv.y : 0.0;
    along = u_pattern.x == 2.0 ? 1.414214 * length(uv - 0.5) : along;
    along = u_pattern.x == 3.0 ? mod(square.x + square.y, 2.0) : along;
    return pow(mix(u_high, u_low, along), vec3(2.2));
}

// A little more than is there, or its dither would show in the black.
vec4 fx_background_covered(float alpha) {
    return vec4((fx_background() * 1.02 + 0.001) * alpha, 0.0);
}

// [mesh_vertex]
void main() {
    fx_uv = uv;
    gl_Position = fx_matrix * vec4(position, 1.0);
    fx_seen = (fx_to_view * vec4(position, 1.0)).xyz;
    bool is_orthographic = fx_matrix[0].w == 0.0 && fx_matrix[1].w == 0.0 && fx_matrix[2].w == 0.0;
    fx_ray = is_orthographic ? vec3(0.0, 0.0, -1.0) : fx_seen;
}
// [slope]
vec3 fx_slope = vec3(0.0);
// [mesh_color]
void main() {
    vec4 steps = vec4(dFdx(fx_uv), dFdy(fx_uv));
    float side = steps.x * steps.w < steps.y * steps.z ? -1.0 : 1.0;
    vec3 across = normalize(side * (dFdx(fx_seen) * steps.w - dFdy(fx_seen) * steps.y) + 1e-20);
    vec3 up = normalize(side * (dFdy(fx_seen) * steps.x - dFdx(fx_seen) * steps.z) + 1e-20);
    vec3 ray = normalize(fx_ray);
    float inward = -dot(ray, cross(across, up));
    fx_slope = vec3(vec2(dot(ray, across), dot(ray, up)) / max(abs(inward), 0.05), sign(inward) * (dot(cross(fx_to_view[0].xyz, fx_to_view[1].xyz), fx_to_view[2].xyz) < 0.0 ? 2.0 : 1.0));
    fx_out = FX_ENTRY(fx_uv);
}
// [body_vertex]
void main() {
    fx_data = data;
    gl_Position = fx_matrix * vec4(position, 1.0);
    // Normals turn by the matrix of cofactors, whatever the scale.
    vec3 x = fx_to_view[0].xyz;
    vec3 y = fx_to_view[1].xyz;
    vec3 z = fx_to_view[2].xyz;
    fx_normal = cross(y, z) * normal.x + cross(z, x) * normal.y + cross(x, y) * normal.z;
    bool is_orthographic = fx_matrix[0].w == 0.0 && fx_matrix[1].w == 0.0 && fx_matrix[2].w == 0.0;
    fx_ray = is_orthographic ? vec3(0.0, 0.0, -1.0) : (fx_to_view * vec4(position, 1.0)).xyz;
}
// [body_color]
void main() {
    if (FX_IS_ONE_SIDED == ON && dot(fx_normal, fx_ray) > 0.0) { discard; }
    fx_out = FX_ENTRY(fx_data, abs(dot(normalize(fx_normal + 1e-20), normalize(fx_ray))));
}
// [haze_color]
// The scene is taken to lie two units behind the haze, whose data is its own plane.
void main() {
    vec2 bend = 2.0 * FX_ENTRY(fx_data).xy;
    vec4 steps = vec4(dFdx(fx_data.xy), dFdy(fx_data.xy));
    float area = steps.x * steps.w - steps.y * steps.z;
    if (dot(fx_normal, fx_ray) > 0.0 || area == 0.0) { discard; }
    vec2 shift = vec2(bend.x * steps.w - bend.y * steps.z, bend.y * steps.x - bend.x * steps.y) / area;
    vec2 here = gl_FragCoord.xy - u_box.xy;
    vec4 seen = t_scene((here + shift) / u_box.zw);
    // Where the scene has moved aside, the background must be drawn over it.
    float covered = max(seen.a, t_scene(here / u_box.zw).a);
    fx_out = vec4(seen.rgb + fx_background() * (covered - seen.a), covered);
}
// [mesh_depth]
void main() { fx_out = vec4(0.0); }

// [layer]
// Pulled a little forward, so that an effect wins against the depth of its own invisible mesh.
void main() {
    vec4 color = texelFetch(s_color, ivec2(gl_FragCoord.xy), 0);
    float depth = texelFetch(s_depth, ivec2(gl_FragCoord.xy), 0).r;
    gl_FragDepth = depth - min(fwidth(depth), 1e-3 * (1.0 - depth) + 1e-5) - 1e-6;
    color.a = min(color.a, 1.0);
    fx_out = u_covers_background == ON ? fx_background_covered(color.a) : color;
}

// [box_vertex]
void main() {
    gl_Position = vec4(mix(fx_box.xy, fx_box.zw, position) * 2.0 - 1.0, 0.0, 1.0);
    fx_uv = mix(fx_uvs.xy, fx_uvs.zw, position);
}

// [box_color]
// A negative alpha, which stays so when it is filtered, marks a pixel that the effect leaves alone.
void main() {
    bool inside = length(fx_offset(fx_uv)) < EFFECT_extent().x;
    fx_out = inside ? FX_ENTRY(fx_uv) : vec4(0.0, 0.0, 0.0, FX_UNTOUCHED);
}

// [present]
void main() {
    fx_out = t_after(fx_uv);
    if (fx_out.a < 0.0) { discard; }
}

// [present_whitened]
// Solid view has no tone map: light past white whitens its pixel, where it would shift the hue.
void main() {
    vec4 after = t_after(fx_uv);
    if (after.a < 0.0) { discard; }
    float over = max(fx_brightest(after.rgb) - 1.0, 0.0);
    fx_out = vec4(mix(after.rgb / (1.0 + over), vec3(1.0), over / (over + 2.0)), after.a);
}

// [merge]
void main() {
    vec4 after = t_after(fx_uv);
    fx_out = after.a < 0.0 ? t_before(fx_uv) : after;
}

// [cover_background]
void main() {
    float alpha = t_after(fx_uv).a;
    if (alpha <= 0.0) { discard; }
    fx_out = fx_background_covered(max(alpha - t_before(fx_uv).a, 0.0));
}

// [show_background]
void main() {
    float alpha = t_after(fx_uv).a;
    if (alpha < 0.0 || alpha >= 1.0) { discard; }
    fx_out = vec4(fx_background() * max(t_before(fx_uv).a - alpha, 0.0), 0.0);
}

// [copy]
void main() { fx_out = texelFetch(s_color, ivec2(gl_FragCoord.xy), 0); }
