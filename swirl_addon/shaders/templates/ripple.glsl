/*{
  "CREDIT": "Screen Ripple, a Swirl FX template. SPDX-License-Identifier: MIT",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "source", "LABEL": "Source", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [0, 0], "MAX": [1, 1]},
    {"NAME": "height", "LABEL": "Height", "TYPE": "float", "DEFAULT": 0.02, "MIN": 0, "MAX": 0.1},
    {"NAME": "rings", "LABEL": "Rings", "TYPE": "float", "DEFAULT": 8, "MIN": 1, "MAX": 40}
  ]
}*/

void main() {
    // ISF's form: the JSON above lists the sliders, and inputImage is the frame.
    vec2 shape = vec2(RENDERSIZE.x / RENDERSIZE.y, 1.0);
    vec2 p = (isf_FragNormCoord - source) * shape;
    float radius = length(p);

    // Each pixel reads the frame a little nearer to the source, or a little further.
    float wave = sin(6.2831853 * (rings * radius - TIME)) * exp(-3.0 * radius);
    vec2 push = p / (radius + 0.05) * wave * height;
    gl_FragColor = IMG_NORM_PIXEL(inputImage, isf_FragNormCoord + push / shape);
}
