$varyings
#ifdef USE_LOGARITHMIC_DEPTH_BUFFER
varying float vFragDepth;
varying float vIsPerspective;
#endif
#ifdef SWIRL_PARTICLES
uniform float time;
uniform vec3 emitter;  // life, speed and size
attribute vec4 seed;  // when it is born, and three random numbers
#endif
$functions
void main() {
    fx_at = uv;
    fx_view = (modelViewMatrix * vec4(position, 1.0)).xyz;
    fx_vertex_color = vec4(1.0);
    fx_distance = -modelViewMatrix[3].z;
#if defined(SWIRL_ON_SCREEN)
    vec4 origin = projectionMatrix * modelViewMatrix[3];
    float w = max(origin.w, 1e-4);
    float meter = 0.5 * projectionMatrix[1].y * length(modelMatrix[0].xyz) / w;
    fx_place = vec3(0.5 + 0.5 * origin.xy / w, modelViewMatrix[3].z < 0.0 ? meter : 0.0);
    // The quad covers the screen, at the object's depth.
#ifdef USE_REVERSED_DEPTH_BUFFER
    gl_Position = vec4(uv * 2.0 - 1.0, clamp(origin.z / w, 1e-7, 0.9999), 1.0);
#else
    gl_Position = vec4(uv * 2.0 - 1.0, clamp(origin.z / w, -0.9999, 0.999999), 1.0);
#endif
    fx_view.z = min(-fx_distance, 0.0);
#elif defined(SWIRL_PARTICLES)
    float age = fract(time / emitter.x + seed.x);
    vec3 flown = normalize(vec3(seed.y - 0.5, 0.6, seed.z - 0.5)) * (age * emitter.x * emitter.y);
    fx_view = (modelViewMatrix * vec4(flown, 1.0)).xyz + position * (emitter.z * length(modelMatrix[0].xyz));
    fx_place = vec3(age, seed.w, 0.0);
    fx_vertex_color.a = min(min(age / 0.15, (1.0 - age) / 0.4), 1.0);
    gl_Position = projectionMatrix * vec4(fx_view, 1.0);
#else
    vec3 ray = isOrthographic ? vec3(0.0, 0.0, -1.0) : fx_view;
    fx_place = ray * mat3(normalize(modelViewMatrix[0].xyz), normalize(modelViewMatrix[1].xyz), normalize(modelViewMatrix[2].xyz));
    gl_Position = projectionMatrix * vec4(fx_view, 1.0);
#endif
$corner#ifdef USE_LOGARITHMIC_DEPTH_BUFFER
    vFragDepth = 1.0 - fx_view.z;
    vIsPerspective = float(!isOrthographic);
#endif
}
