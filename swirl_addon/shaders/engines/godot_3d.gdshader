// $notice
shader_type spatial;
render_mode $modes, cull_disabled, depth_draw_never, shadows_disabled, fog_disabled;

$uniforms

varying vec3 fx_place;

$functions

void vertex() {
$vertex}

void fragment() {
    float fx_srgb = float(OUTPUT_IS_SRGB);
    vec2 fx_screen = vec2(SCREEN_UV.x, 1.0 - SCREEN_UV.y);
    vec2 fx_at = $uv;
    vec4 fx_color = $call;
    ALBEDO = fx_color.rgb;
    ALPHA = fx_color.a;
}
