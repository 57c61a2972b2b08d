$declarations

varying vec2 fx_at;
varying vec3 fx_place;
varying vec3 fx_view;
varying vec4 fx_vertex_color;
uniform mat4 projectionMatrix;
uniform mat4 modelViewMatrix;

$functions

void main() {
    // three.js encodes for a canvas, and not for a render target.
    float fx_srgb = step(0.6, linearToOutputTexel(vec4(0.5)).r);
    vec2 fx_screen = gl_FragCoord.xy / screen_size;
    float fx_stored = 2.0 * textureLod(depth_texture, fx_screen, 0.0).r - 1.0;
    vec2 fx_behind = vec2(projectionMatrix[3].z - fx_stored * projectionMatrix[3].w, projectionMatrix[2].z - fx_stored * projectionMatrix[2].w);
    float fx_clearance = min(fx_view.z + fx_behind.x / fx_behind.y, 1000.0);
    gl_FragColor = $call;
}
