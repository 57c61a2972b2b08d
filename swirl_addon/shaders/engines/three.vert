varying vec2 fx_at;
varying vec3 fx_place;

void main() {
    fx_at = uv;
#ifdef SWIRL_ON_SCREEN
    vec4 origin = projectionMatrix * modelViewMatrix[3];
    float w = max(origin.w, 1e-4);
    float meter = 0.5 * projectionMatrix[1].y * length(modelMatrix[0].xyz) / w;
    fx_place = vec3(0.5 + 0.5 * origin.xy / w, modelViewMatrix[3].z < 0.0 ? meter : 0.0);
    // The quad covers the screen, at the object's depth.
    gl_Position = vec4(uv * 2.0 - 1.0, clamp(origin.z / w, -0.9999, 0.999999), 1.0);
#else
    vec3 ray = isOrthographic ? vec3(0.0, 0.0, -1.0) : (modelViewMatrix * vec4(position, 1.0)).xyz;
    fx_place = ray * mat3(normalize(modelViewMatrix[0].xyz), normalize(modelViewMatrix[1].xyz), normalize(modelViewMatrix[2].xyz));
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
#endif
}
