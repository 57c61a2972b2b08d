// SPDX-License-Identifier: MIT
// Other shaders call an effect's function <shader>_<hook> as EFFECT_<hook>. It must define
//   vec4 _color(vec2 uv)          emission and alpha; on the screen, the finished frame
// and may define those that have a default below, and these:
//   float _bounds()               where its light ends: in default sizes, or on the screen in its units
//   float _mask(vec2 uv), _radial(vec2 uv), _pattern(vec2 uv)    outputs of a material's node
//   float _empty(vec2 uv)         1 where it is clear and gives no light, so that Cycles can skip it
//   vec2 _layer_values(vec2 uv)                what is read at the two _coordinates, from 0 to 1
//   vec4 _from_layers(vec2 uv, vec2 layers)    its color from those, for a layers map
//   float _light()                with the part `light`: how much of its power the lamp gives
//   vec4 _window(vec2 uv)         with `destination`: as destination_window gives it
//   vec4 _far_view(vec2 uv)       and the light that its image adds, and how much that covers
//   float _outside(vec2 uv)       and about how far that is outside its opening, in default sizes
//   _traced_direction, _position, _light, _lamp, _size    with `traced`: see schwarzschild.glsl
//   _chord_*, or _mouth_*         and for its other lenses: see that file and sphere_wormhole.glsl
//   float _flicker(float time, float loop_length)    and by what that is multiplied
//   vec4 _rim(vec2 random, vec3 born)    with `sparks`: where one starts, and the way out from there
//   vec4 _spark_color(vec2 uv)           and its color, from its heat in u
// With `body`, these are needed too, and portal.glsl shows each:
//   _size, _thickness, _point, _hides            its measures, and where its surface hides a body
//   _close_rim, _loose_rim, _rim_shown, _glow    the rim that strands and mist follow, and their color
//   _relief, _sunk_by, _waves, _plume            the throat and the liquid
//   _haze_weight, _shimmer                       haze
//
// Two marks let the compositor run a screen effect's function on fewer pixels. Its arguments must come
// from `uv` and the uniforms alone.
//   `_smooth_` in its name        its result changes slowly, so half the frame's resolution will do
//   an argument `vec4 within`     it gives 0 outside that rectangle in UV: left, bottom, right, top

// A pixel's place from the center, in the unit of the radius.
vec2 fx_default_offset(vec2 uv) {
    return fx_offset(uv);
}

// Where a pixel reads the image.
vec2 fx_default_source(vec2 uv) {
    return uv;
}

// How much of a surface's width its image takes up.
float fx_default_span() {
    return 1.0;
}

// In its own units: where what is pulled in vanishes.
float fx_default_horizon() {
    return 0.0;
}

// Two places where a pixel reads something that moves, such as noise. Whole tiles do not count.
vec4 fx_default_coordinates(vec2 uv) {
    return EFFECT_source(uv).xyxy;
}

// In its own units: how far out it changes the image, and how far out it reads it.
vec2 fx_default_extent() {
    return vec2(1e9);
}
