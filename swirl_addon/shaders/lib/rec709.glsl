// SPDX-License-Identifier: MIT

// A color that a shader works out for itself, in the file's working space.
vec3 fx_from_rec709(vec3 rgb) {
    return rgb.r * u_rec709_red + rgb.g * u_rec709_green + rgb.b * u_rec709_blue;
}
