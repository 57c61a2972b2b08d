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
const float DEPTH_STEP = 1.0 / 12.0;

// The share at which a ray is that far away. A thin lens gives 1 - nearness, and would fold a floor
// where it starts; this starts from rest.
float depth_share_at(float nearness) {
    return abs(nearness - 0.5) > 0.5 ? -1.0 : (1.0 - nearness) * smoothstep(0.0, 0.5, 1.0 - nearness);
}

float depth_share_seen(vec2 at) {
    return depth_share_at(depth_around(fx_mirrored(at)));
}

// `found` has the share of the last surface looked at and of the first that was hit; then that of
// the last point with a clear view of the background, and of that background.
vec4 depth_step(vec4 found, vec2 at, float share) {
    float here = depth_share_seen(at);
    float middle = share - 0.5 * DEPTH_STEP;
    float rise = here - found.x;
    float crossing = share + DEPTH_STEP * (here - share) / max(DEPTH_STEP - rise, 1e-4);
    // Across an outline, either surface may lie within this step.
    float either = abs(found.x - middle) < abs(here - middle) ? found.x : here;
    float hit = abs(rise) < 0.35 ? crossing : either;
    bool is_hit = abs(hit - middle) < 0.501 * DEPTH_STEP;
    vec2 clear = here < max(share, found.w - 0.1) ? found.zw : vec2(share, here);
    return vec4(here, is_hit ? min(found.y, hit) : found.y, clear);
}

// Moves `clear` on to the edge of the object that follows it within a step. A share that steps sends
// whole bands of rays behind an object, and the steps would show in them as teeth.
float depth_last_clear(vec2 at, vec2 uv, float clear) {
    float stride = DEPTH_STEP;
    for (int i = 0; i < 4; i++) {
        stride *= 0.5;
        clear += depth_share_seen(mix(uv, at, clear + stride)) > 0.0 ? stride : 0.0;
    }
    return clear;
}

// Narrows a hit down within its step. Both ends of a step can lie far from the surface that the ray meets,
// and a guess from them would tear a sliver off an object's side.
float depth_narrowed(vec2 at, vec2 uv, float guess) {
    float start = max(ceil(guess / DEPTH_STEP) - 1.0, 0.0) * DEPTH_STEP;
    // These are a share before the hit and that of the surface there, and then the same beyond it.
    vec4 ends = vec4(start, guess, start + DEPTH_STEP, guess);
    float share = guess;
    for (int i = 0; i < 4; i++) {
        float here = depth_share_seen(mix(uv, at, share));
        ends = here > share ? vec4(share, here, ends.zw) : vec4(ends.xy, share, here);
        share = 0.5 * (ends.x + ends.z);
    }
    vec2 gaps = abs(ends.yw - ends.xz);
    float crossing = mix(ends.x, ends.z, gaps.x / max(gaps.x + gaps.y, 1e-9));
    // A ray that passes behind an outline shows what is beside it, if a clear place was found there.
    float beside = ends.x > start || start == 0.0 ? min(guess, ends.x) : guess;
    return ends.w < start ? beside : (abs(ends.y - ends.w) < 0.5 * DEPTH_STEP ? crossing : ends.w);
}

// What a near object hides is not known, so a ray that ends behind one shows the background beside it.
float depth_share(vec2 at, vec2 uv) {
    // What is only just in front hides the effect in part, and must not have the background show through it.
    float own = depth_own(uv);
    vec4 found = vec4(depth_share_at(own < 1.06 ? min(own, 1.0) : own), 2.0, 0.0, 0.0);
    for (int i = 0; i < 12; i++) {
        float share = float(i + 1) * DEPTH_STEP;
        found = depth_step(found, mix(uv, at, share), share);
    }
    float off_by = depth_share_seen(mix(uv, at, found.y)) - found.y;
    if (off_by > -DEPTH_STEP || found.y < DEPTH_STEP) {
        bool is_exact = u_use_gradual == OFF || abs(off_by) < 0.004;
        return is_exact ? found.y : depth_narrowed(at, uv, found.y);
    }
    return u_use_gradual == ON ? found.z : depth_last_clear(at, uv, found.z);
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
    float blended = depth_between(corners, fract(at));
    float nearest = depth_between(corners, step(0.5, fract(at)));
    return abs(blended - nearest) < 0.03 ? blended : nearest;
}
