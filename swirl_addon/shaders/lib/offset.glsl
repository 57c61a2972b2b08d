// SPDX-License-Identifier: MIT

// From the center, in the effect's own units, so that circles are round.
vec2 fx_offset(vec2 uv) {
    return (uv - fx_center()) * fx_scale();
}

vec2 fx_uv_at(vec2 offset) {
    return fx_center() + offset / fx_scale();
}
