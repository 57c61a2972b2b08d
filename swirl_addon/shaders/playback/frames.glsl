// SPDX-License-Identifier: MIT
// Finds frames in a sheet. UV is 0 to 1 over a cell or a sheet, with v up; frame 0 is top left.
// u_sheet holds the columns, the rows, the frames, and 1 if the last frame leads to the first.

// u_first is the cell that the frames count from, in a sheet of several directions.

// The frame before `frame`, the frame after it, and how far it is from one to the other.
vec3 fx_between(float frame) {
    float frames = u_sheet.z;
    float at = u_sheet.w > 0.5 ? mod(frame, frames) : clamp(frame, 0.0, frames - 1.0);
    float before = min(floor(at), frames - 1.0);
    float after = before + 1.5 < frames ? before + 1.0 : before * (1.0 - u_sheet.w);
    return vec3(before, after, u_is_pixel_art == ON ? 0.0 : at - before);
}

// Kept half a texel inside the cell, where filtering cannot reach its neighbors.
vec2 fx_in_sheet(vec2 uv, float own_frame, vec2 texel) {
    float frame = own_frame + u_first;
    float row = floor((frame + 0.5) / u_sheet.x);
    vec2 corner = vec2(frame - row * u_sheet.x, u_sheet.y - 1.0 - row);
    return (corner + clamp(uv, 0.5 * texel, 1.0 - 0.5 * texel)) / u_sheet.xy;
}

// `encoding` holds the number that stands for no motion, and the map's strength.
vec4 fx_vectors(vec4 texel, vec2 encoding) {
    return (texel - encoding.x) * (2.0 * encoding.y);
}
