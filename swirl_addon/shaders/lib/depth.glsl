// SPDX-License-Identifier: MIT
// A ray has gone only a share of the way to where an effect sends it, when it meets something that
// stands behind the effect. Nearness is 1 at the effect and 0 at infinity.
// [nearness]
// With Gradual off, all that is behind the effect counts as infinitely far, so the share steps to 1.
float depth_nearness(float depth) {
    float behind = max(depth - u_view_depth, -0.5 * u_view_eye);
    float gradual = u_view_eye / max(u_view_eye + behind, FX_TINY);
    float stepped = behind < 0.0 ? 2.0 : 0.0;
    return depth > 0.0 ? (u_use_gradual == ON ? gradual : stepped) : 0.0;
}

// How much hides the effect. It is soft, so that a floor draws no line across it.
float depth_front(float nearness) {
    return smoothstep(1.0, 1.04, nearness);
}
// [textures]
// `depth` is the frame's own, and `nearest` the least of that round each point. Both are decoded by
// u_depth_terms, and the sky is 0. On outlines `nearest` is negative, so that no sample blends two sides.
float depth_decoded(float stored) {
    vec2 ratio = stored * u_depth_terms.xz + u_depth_terms.yw;
    return stored > 0.0 ? depth_nearness(ratio.x / max(ratio.y, 1e-12)) : stored;
}

float depth_around(vec2 at) {
    return depth_decoded(t_nearest(at).r);
}

// Lines, such as the viewport's grid, have a depth but hide nothing.
float depth_own(vec2 uv) {
    vec2 other = u_depth_step * vec2(1.0, -1.0);
    float rising = min(t_depth(uv - u_depth_step).r, t_depth(uv + u_depth_step).r);
    return depth_decoded(min(rising, min(t_depth(uv - other).r, t_depth(uv + other).r)));
}
// [given]
float depth_around(vec2 at) {
    return t_nearest(at).r;
}

float depth_own(vec2 uv) {
    return u_own_nearness;
}
// [march]
const float DEPTH_STEPS = 12.0;
// These stand for the share of a hit while there is none, before and after the ray has passed behind something.
const float DEPTH_NO_HIT = 2.0, DEPTH_WAS_HIDDEN = 3.0;

// The share at which a ray is that far away. A thin lens gives 1 - nearness, and would fold a floor
// where it starts; this starts from rest.
float depth_share_at(float nearness) {
    return abs(nearness - 0.5) > 0.5 ? -1.0 : (1.0 - nearness) * smoothstep(0.0, 0.5, 1.0 - nearness);
}

float depth_share_seen(vec2 at) {
    return depth_share_at(depth_around(fx_mirrored(at)));
}

// The shares at which a step starts and ends. The first steps are short, since props stand near the effect.
vec2 depth_step_ends(float index) {
    vec2 even = vec2(index, index + 1.0) / DEPTH_STEPS;
    return u_use_gradual == ON ? even * sqrt(even) : even;
}

float depth_steps_to(float share) {
    return DEPTH_STEPS * (u_use_gradual == ON ? pow(max(share, 1e-9), 2.0 / 3.0) : share);
}

// `found` has the share of the last surface looked at and of the first that was hit; then that of
// the last point with a clear view of the background, and of that background. The whole way is `way` frames high.
vec4 depth_step(vec4 found, vec2 at, vec2 ends, float way) {
    float nearness = depth_around(fx_mirrored(at));
    float here = depth_share_at(nearness);
    float stride = ends.y - ends.x, middle = 0.5 * (ends.x + ends.y);
    float rise = here - found.x;
    float crossing = ends.y + stride * (here - ends.y) / max(stride - rise, 1e-4);
    // Across an outline, either surface may lie within this step.
    float either = abs(found.x - middle) < abs(here - middle) ? found.x : here;
    float hit = abs(rise) < 0.35 ? crossing : either;
    // What a long ray meets behind other things is seen only through gaps, and would show as shreds.
    bool is_shred = found.y > DEPTH_NO_HIT && hit * way > 0.35 && hit < found.w - 0.1;
    bool is_hit = abs(hit - middle) < 0.501 * stride && !is_shred;
    bool is_hidden = nearness > 0.0 && here < ends.x;
    float first = found.y < 1.5 ? found.y : (is_hit ? hit : (is_hidden ? DEPTH_WAS_HIDDEN : found.y));
    return vec4(here, first, here < max(ends.y, found.w - 0.1) ? found.zw : vec2(ends.y, here));
}

// Halves a step four times, from `share`, toward the place where the ray goes behind a surface or meets one
// that is nearer than `least`. Gives a share before that place and that of the surface there, and then the
// same beyond it. Without this, the steps would show as teeth and slivers.
vec4 depth_narrowed(vec2 at, vec2 uv, vec2 step_ends, float share, float least) {
    vec4 ends = vec4(step_ends.x, share, step_ends.y, share);
    for (int i = 0; i < 4; i++) {
        float here = depth_share_seen(mix(uv, at, share));
        ends = here > max(share, least) ? vec4(share, here, ends.zw) : vec4(ends.xy, share, here);
        share = 0.5 * (ends.x + ends.z);
    }
    return ends;
}

// The share at which a ray ends that the steps found to hit something, from `depth_narrowed`.
float depth_hit(vec4 found, vec2 step_ends, vec4 ends) {
    vec2 gaps = abs(ends.yw - ends.xz);
    float crossing = mix(ends.x, ends.z, gaps.x / max(gaps.x + gaps.y, 1e-9));
    float start = step_ends.x;
    if (ends.w >= start) {
        return abs(ends.y - ends.w) < 0.5 * (step_ends.y - start) ? crossing : ends.w;
    }
    // It only passes behind an outline. It shows the background, or else what is beside that outline.
    float beside = ends.x > start || start == 0.0 ? min(found.y, ends.x) : found.y;
    return start > 0.0 && found.w > ends.y + 0.1 ? found.z : beside;
}

// What a near object hides is not known, so a ray that ends behind one shows the background beside it.
float depth_share(vec2 at, vec2 uv) {
    // What is only just in front hides the effect in part, and must not have the background show through it.
    float nearness = depth_own(uv);
    float own = depth_share_at(nearness < 1.06 ? min(nearness, 1.0) : nearness);
    float way = length((at - uv) * vec2(u_aspect, 1.0));
    vec4 found = vec4(own, DEPTH_NO_HIT, 0.0, own);
    for (int i = 0; i < int(DEPTH_STEPS); i++) {
        vec2 ends = depth_step_ends(float(i));
        found = depth_step(found, mix(uv, at, ends.y), ends, way);
    }
    vec2 of_hit = depth_step_ends(max(ceil(depth_steps_to(found.y)) - 1.0, 0.0));
    float off_by = depth_share_seen(mix(uv, at, found.y)) - found.y;
    bool has_hit = found.y < 1.5 && (off_by > of_hit.x - of_hit.y || of_hit.x == 0.0);
    if (has_hit && (u_use_gradual == OFF || abs(off_by) < 0.004)) {
        return found.y;
    }
    vec2 of_clear = depth_step_ends(floor(depth_steps_to(found.z) + 0.5));
    vec2 step_ends = has_hit ? of_hit : of_clear;
    float guess = has_hit ? found.y : 0.5 * (of_clear.x + of_clear.y);
    vec4 ends = depth_narrowed(at, uv, step_ends, guess, has_hit ? 0.0 : found.w - 0.1);
    // A blurred object colors the background right beside it.
    float kept_off = u_use_gradual == ON ? 0.015 / max(way, FX_TINY) : 0.0;
    return has_hit ? depth_hit(found, step_ends, ends) : max(ends.x - kept_off, 0.0);
}
// [coarse]
float depth_coarse_share(vec2 uv) {
    return depth_share(EFFECT_source(uv), uv);
}

// The shares of a coarse pixel and of the next ones right and up, so that one read gives all four.
vec4 depth_corners(vec2 uv, vec2 size) {
    vec2 next = uv + 1.0 / size;
    return vec4(t_coarse(uv).r, t_coarse(vec2(next.x, uv.y)).r, t_coarse(vec2(uv.x, next.y)).r, t_coarse(next).r);
}

float depth_between(vec4 corners, vec2 fraction) {
    vec2 rows = mix(corners.xz, corners.yw, fraction.x);
    return mix(rows.x, rows.y, fraction.y);
}

// Here `coarse` holds those corners. Blending across an outline would sweep over what lies between, and
// draw a ghost of it.
float depth_fine_share(vec2 uv, vec2 size) {
    vec2 at = max(uv * size - 0.5, 0.0);
    vec4 corners = t_coarse((floor(at) + 0.5) / size);
    vec2 high = max(corners.xy, corners.zw), low = min(corners.xy, corners.zw);
    bool is_smooth = max(high.x, high.y) - min(low.x, low.y) < 0.04;
    return depth_between(corners, is_smooth ? fract(at) : step(0.5, fract(at)));
}
