// SPDX-License-Identifier: MIT
// Frames that were drawn elsewhere, so that a bake can treat them as it does an effect's.

vec4 staged_color(vec2 uv) {
    return t_frame(uv);
}
