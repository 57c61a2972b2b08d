// $notice
shader_type spatial;
render_mode $modes, cull_disabled, depth_draw_never, shadows_disabled, fog_disabled;

$uniforms

varying vec3 fx_place;
varying vec4 fx_varied;
varying vec4 fx_vertex_color;

$functions

void vertex() {
    float fx_srgb = float(OUTPUT_IS_SRGB);
    fx_vertex_color = COLOR;
$vertex}

void fragment() {
    float fx_srgb = float(OUTPUT_IS_SRGB);
    vec2 fx_screen = vec2(SCREEN_UV.x, 1.0 - SCREEN_UV.y);
    vec2 fx_at = $uv;
    // ALPHA starts from the node's transparency.
    vec4 fx_tint = fx_vertex_color * vec4(1.0, 1.0, 1.0, ALPHA);
$fragment    vec4 fx_color = $call;
    ALBEDO = fx_color.rgb;
    ALPHA = fx_color.a;
}
