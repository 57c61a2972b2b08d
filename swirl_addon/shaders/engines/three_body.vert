$declarations
uniform float fx_srgb;

varying vec4 fx_color;

$functions

void main() {
    vec4 fx_vertex_color = vec4(1.0);
    mat3 fx_z_up = mat3(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, -1.0, 0.0);
    vec3 fx_x = fx_z_up * modelMatrix[0].xyz;
    vec3 fx_y = fx_z_up * modelMatrix[1].xyz;
    vec3 fx_from = fx_z_up * (cameraPosition - modelMatrix[3].xyz);
    float fx_angle = 2.0 / (projectionMatrix[1].y * screen_size.y * (isOrthographic ? length(fx_from) : 1.0));
    vec2 fx_at = uv;
    gl_Position = projectionMatrix * viewMatrix * (modelMatrix[3] + vec4($call.xyz * fx_z_up, 0.0));
    fx_at.y = 3.0;
    fx_color = $call;
}
