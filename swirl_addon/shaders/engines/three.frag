uniform float time;
uniform vec4 modulate;
uniform vec2 screen_size;
$uniforms

varying vec2 fx_at;
varying vec3 fx_place;

$functions

void main() {
    // three.js encodes for a canvas, and not for a render target.
    float fx_srgb = step(0.6, linearToOutputTexel(vec4(0.5)).r);
    vec2 fx_screen = gl_FragCoord.xy / screen_size;
    gl_FragColor = $call;
}
