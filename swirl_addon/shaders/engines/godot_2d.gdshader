// $notice
shader_type canvas_item;
render_mode $modes;

$uniforms
group_uniforms Advanced;
/** Leave as it is: it tells the shader whether the viewport uses HDR 2D. */
uniform vec4 color_space_probe : source_color = vec4(0.5, 0.5, 0.5, 1.0);

varying vec4 fx_vertex_color;
varying vec3 fx_place;
varying vec4 fx_varied;

$functions

void vertex() {
    float fx_srgb = step(0.4, color_space_probe.r);
    fx_vertex_color = COLOR;
$vertex}

void fragment() {
    float fx_srgb = step(0.4, color_space_probe.r);
    vec2 fx_screen = vec2(SCREEN_UV.x, 1.0 - SCREEN_UV.y);
    vec2 fx_at = $uv;
    vec4 fx_tint = fx_vertex_color;
    COLOR = $call;
}
