// SPDX-License-Identifier: MIT
// How a pass of a user's shader reads buffers, mips, cube maps and volumes. The gpu module can make
// none of the last three, and its samplers only clamp, so most are read texel by texel.
// The words in capitals that are no constants are filled in for each shader.

// [common]
// Takes the numbers of two texels. `repeats` is 1 or 0 for each axis.
vec4 fx_inside(vec4 texels, vec2 size, vec2 repeats) {
    vec4 wrapped = texels - repeats.xyxy * size.xyxy * floor((texels + 0.5) / size.xyxy);
    return min(max(wrapped, vec4(0.0)), size.xyxy - 1.0);
}

vec2 fx_mip_size(vec2 size, float level) {
    return max(floor((size + 0.5) / exp2(level)), vec2(1.0));
}

// The levels from the first up lie one above the other in a texture of their own.
vec2 fx_mip_corner(vec2 size, float level) {
    return vec2(0.0, size.y - floor((size.y + 0.5) / exp2(level - 1.0)) + level - 1.0);
}

float fx_level_for(float texels_across, float texels_up) {
    return log2(max(max(texels_across, texels_up), FX_TINY));
}

vec3 fx_axis_first(vec3 way, float axis) {
    return axis == 0.0 ? way : (axis == 1.0 ? way.yzx : way.zxy);
}

// [bilinear]
// A GPU's own filter counts in 256ths of a texel. So a texel that is read at its center is exact,
// and state that a buffer keeps there does not seep into its neighbors.
vec4 fx_bilinear_KEY(vec2 uv, vec2 size, vec2 corner, vec2 repeats) {
    vec2 at = uv * size - 0.5;
    vec2 center = floor(at + 0.5);
    vec2 is_between = step(vec2(1.0 / 512.0), abs(at - center));
    vec2 low = mix(center, floor(at), is_between);
    vec2 share = (at - low) * is_between;
    vec4 ends = fx_inside(vec4(low, low + is_between), size, repeats) + corner.xyxy;
    vec4 below = mix(t_KEY(ends.xy), t_KEY(ends.zy), share.x);
    return mix(below, mix(t_KEY(ends.xw), t_KEY(ends.zw), share.x), share.y);
}

// [clamp]
vec4 fx_finest_KEY(vec2 uv, vec2 repeats) {
    return t_KEY_linear(uv);
}

// [repeat]
vec4 fx_finest_KEY(vec2 uv, vec2 repeats) {
    return fx_bilinear_KEY(uv, u_KEY_size, vec2(0.0), repeats);
}

// [nearest]
vec4 fx_filtered_KEY(vec2 uv, float level, vec2 repeats) {
    return t_KEY(fx_inside(floor(uv * u_KEY_size).xyxy, u_KEY_size, repeats).xy);
}

// [linear]
vec4 fx_filtered_KEY(vec2 uv, float level, vec2 repeats) {
    return fx_finest_KEY(uv, repeats);
}

// [mipmap]
vec4 fx_mip_KEY(vec2 uv, float level, vec2 repeats) {
    vec2 size = fx_mip_size(u_KEY_size, level);
    return fx_bilinear_KEY_mips(uv, size, fx_mip_corner(u_KEY_size, level), repeats);
}

vec4 fx_filtered_KEY(vec2 uv, float level, vec2 repeats) {
    vec4 color = fx_finest_KEY(uv, repeats);
    if (level > 0.0) {
        float reached = min(level, floor(log2(max(u_KEY_size.x, u_KEY_size.y) + 0.5)));
        float low = floor(reached);
        if (low > 0.0) {
            color = fx_mip_KEY(uv, low, repeats);
        }
        color = mix(color, fx_mip_KEY(uv, max(ceil(reached), 1.0), repeats), reached - low);
    }
    return color;
}

// [channel]
vec4 fx_flat_KEY(vec2 uv, float level, bool is_bias) {
    if (u_KEY_is_mipped == ON) {
        return t_KEY_mipped(uv, level, is_bias);
    }
    if (is_bias) {
        level += fx_level_for(length(dFdx(uv) * u_KEY_size), length(dFdy(uv) * u_KEY_size));
    }
    return fx_filtered_KEY(uv, level, REPEATS);
}

// Outside the image it is 0, as in WebGL.
vec4 fx_fetch_KEY(vec2 at, float level) {
    vec2 size = level > 0.0 ? fx_mip_size(u_KEY_size, level) : u_KEY_size;
    if (min(at.x, at.y) < 0.0 || at.x >= size.x || at.y >= size.y) {
        return vec4(0.0);
    }
    return level > 0.0 ? fx_filtered_KEY((at + 0.5) / size, level, vec2(0.0)) : t_KEY(at);
}

vec2 fx_size_KEY() {
    return u_KEY_size;
}

// [cube]
// render/cube_maps.py describes the layout of this texture.
vec2 fx_size_KEY() {
    return vec2(floor(u_KEY_size.y / 3.0 - 1.5));
}

// `face` is a column and a row of one level's grid, and `place` runs from 0 to 1 on that face.
vec4 fx_face_KEY(vec2 face, vec2 place, float level) {
    vec2 side = fx_mip_size(fx_size_KEY(), level);
    vec2 corner = vec2(4.0 * (fx_size_KEY().x - side.x + level), 0.0) + face * (side + 2.0);
    vec2 at = IS_NEAREST ? min(floor(place * side), side - 1.0) + 0.5 : place * side;
    return t_KEY_linear((corner + 1.0 + at) / u_KEY_size);
}

vec4 fx_around_KEY(vec3 at, float level, bool is_bias) {
    vec3 extent = abs(at);
    float axis = extent.z >= max(extent.x, extent.y) ? 2.0 : float(extent.y >= extent.x);
    vec3 way = fx_axis_first(at, axis);
    float depth = max(abs(way.x), 1e-20);
    vec2 face = vec2(float(way.x > 0.0), axis);
    vec2 place = min(max(0.5 + 0.5 * way.yz / depth, vec2(0.0)), vec2(1.0));
    if (!HAS_MIPS) {
        return fx_face_KEY(face, place, 0.0);
    }
    if (is_bias) {
        vec3 across = fx_axis_first(dFdx(at), axis);
        vec3 up = fx_axis_first(dFdy(at), axis);
        vec2 slope = way.yz / depth * sign(way.x);
        float texels = 0.5 * fx_size_KEY().x / depth;
        level += fx_level_for(
            length(across.yz - slope * across.x) * texels, length(up.yz - slope * up.x) * texels);
    }
    level = min(max(level, 0.0), floor(log2(fx_size_KEY().x) + 0.5));
    vec4 finer = fx_face_KEY(face, place, floor(level));
    return mix(finer, fx_face_KEY(face, place, ceil(level)), fract(level));
}

// Read as a flat image, it is the panorama again.
vec4 fx_flat_KEY(vec2 uv, float level, bool is_bias) {
    vec2 turn = (uv - 0.5) * vec2(FX_TAU, FX_PI);
    vec3 at = vec3(sin(turn.x) * cos(turn.y), sin(turn.y), -cos(turn.x) * cos(turn.y));
    return fx_around_KEY(at, level, is_bias);
}

vec4 fx_fetch_KEY(vec2 at, float level) {
    return fx_flat_KEY((at + 0.5) / fx_mip_size(fx_size_KEY(), level), level, false);
}

// [panorama]
// A flat image that is read by a direction is a panorama. Y is up, and its middle lies along -Z.
vec4 fx_around_KEY(vec3 at, float level, bool is_bias) {
    vec3 way = at / max(length(at), FX_TINY);
    if (is_bias) {
        float texels = u_KEY_size.x / FX_TAU;
        level += fx_level_for(length(dFdx(way)) * texels, length(dFdy(way)) * texels);
    }
    float up = atan(way.y, length(way.xz)) / FX_PI + 0.5;
    return fx_filtered_KEY(vec2(fx_turns(vec2(-way.z, way.x)), up), level, vec2(1.0, 0.0));
}

// [volume]
// render/volumes.py describes the layout of this texture.
vec2 fx_size_KEY() {
    return vec2(0.5 * (u_KEY_size.x + 1.0));
}

vec4 fx_level_KEY(vec3 at, float level) {
    vec2 size = fx_mip_size(fx_size_KEY(), level);
    vec3 place = IS_NEAREST ? (floor(at * size.x) + 0.5) / size.x : at;
    float depth = place.z * size.x - 0.5;
    float left = 2.0 * (fx_size_KEY().x - size.x);
    vec2 slices = fx_inside(floor(depth) + vec4(0.0, 1.0, 0.0, 0.0), size, REPEATS).xy;
    vec4 front = fx_bilinear_KEY(place.xy, size, vec2(left, slices.x * size.x), REPEATS);
    vec4 back = fx_bilinear_KEY(place.xy, size, vec2(left, slices.y * size.x), REPEATS);
    return mix(front, back, fract(depth));
}

vec4 fx_around_KEY(vec3 at, float level, bool is_bias) {
    float side = fx_size_KEY().x;
    if (is_bias) {
        level += fx_level_for(length(dFdx(at)) * side, length(dFdy(at)) * side);
    }
    level = HAS_MIPS ? min(max(level, 0.0), floor(log2(side) + 0.5)) : 0.0;
    vec4 color = fx_level_KEY(at, floor(level));
    if (fract(level) > 0.0) {
        color = mix(color, fx_level_KEY(at, ceil(level)), fract(level));
    }
    return color;
}

// Read as a flat image, it is its first slice.
vec4 fx_flat_KEY(vec2 uv, float level, bool is_bias) {
    return fx_around_KEY(vec3(uv, 0.5 / fx_size_KEY().x), level, is_bias);
}

vec4 fx_fetch_KEY(vec2 at, float level) {
    return fx_flat_KEY((at + 0.5) / fx_mip_size(fx_size_KEY(), level), level, false);
}

// [inputs]
vec4 fx_read(int index, vec2 uv, float level, bool is_bias) {
    return FLAT_CASES vec4(0.0);
}

vec4 fx_read_around(int index, vec3 at, float level, bool is_bias) {
    return AROUND_CASES vec4(0.0);
}

vec4 fx_fetch(int index, ivec2 at, int level) {
    return FETCH_CASES vec4(0.0);
}

vec2 fx_size(int index, vec2 uv) {
    return SIZE_CASES vec2(1.0);
}

float fx_slices(int index) {
    return DEPTH_CASES 1.0;
}

vec2 fx_resolution() {
    return u_pass_size;
}

vec2 fx_pixel_at(vec2 at) {
    return floor(at) + 0.5;
}

int fx_steps(float seconds) {
    return int(u_pass_step);
}

int fx_pass_index() {
    return int(u_pass_index);
}

// [entry]
vec4 fx_pass(vec2 uv) {
    return ENTRY(uv, u_pass_seconds);
}

// [mip]
// Draws one level from the one before, with its corner at a place in the target.
vec4 fx_reduced(vec2 uv) {
    vec2 at = floor(uv * u_target_size) + 0.5 - u_corner;
    return fx_bilinear_finer(at / fx_mip_size(u_finer_size, 1.0), u_finer_size, vec2(0.0), vec2(0.0));
}

// [finish]
// The last pass has been drawn for now and, while a loop is blended, for one loop later.
const bool FX_HAS_TIME = true;

vec4 fx_drawn(vec2 uv, float seconds) {
    return seconds == u_play_speed_phase.x - u_play_speed_phase.y ? t_now(uv) : t_later(uv);
}
