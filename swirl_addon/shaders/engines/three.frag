$declarations

$varyings
uniform mat4 projectionMatrix;
uniform mat4 modelViewMatrix;
#include <logdepthbuf_pars_fragment>

$depth
$functions

void main() {
    // three.js encodes for a canvas, and not for a render target.
    float fx_srgb = step(0.6, linearToOutputTexel(vec4(0.5)).r);
    vec2 fx_screen = gl_FragCoord.xy / screen_size;
    float fx_clearance = min(fx_view.z + fx_scene_distance(fx_screen), 1000.0);
#include <logdepthbuf_fragment>
$relief    gl_FragColor = $call;
}
