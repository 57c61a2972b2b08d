// SPDX-License-Identifier: MIT
// What the host of each format gives a shader, and how it calls it. This is read together with the
// user's text. A uniform stands for its value, and a function with no body is in effect.glsl or,
// for a shader with passes, in passes.glsl.

// [common]
#define GL_ES 1
#define GL_FRAGMENT_PRECISION_HIGH 1
#define discard fx_kept = 0.0
#define texture2D texture
#define texture2DLod textureLod
#define textureCube texture
#define textureCubeLod textureLod
#define samplerCube sampler2D
#define sampler3D sampler2D

struct sampler2D { int index; };
vec4 fx_read(int index, vec2 uv, float level, bool is_bias);
vec4 fx_read_around(int index, vec3 at, float level, bool is_bias);
vec4 fx_fetch(int index, ivec2 at, int level);
vec2 fx_size(int index, vec2 uv);
float fx_slices(int index);
vec2 fx_resolution();
vec2 fx_pixel_at(vec2 at);
int fx_steps(float seconds);
int fx_pass_index();
float fx_progress();
void fx_start();

vec2 fx_here;
float fx_now;
float fx_kept;
uniform float fx_seconds = fx_now;
uniform float fx_mixed = fx_progress();
uniform vec2 fx_pixels = fx_resolution();
uniform int fx_frames = fx_steps(fx_seconds);
uniform vec4 fx_date = vec4(2000.0, 0.0, 1.0, fx_seconds);
uniform vec2 fx_pixel = fx_pixel_at(fx_here * fx_pixels);
uniform vec4 gl_FragCoord = vec4(fx_pixel, 0.5, 1.0);

vec2 fx_size_of(sampler2D map) { return fx_size(map.index, vec2(0.0)); }
vec3 fx_sides_of(sampler2D map) { return vec3(fx_size_of(map), fx_slices(map.index)); }
ivec2 textureSize(sampler2D map, int level) { return ivec2(max(fx_size_of(map) / exp2(float(level)), 1.0)); }
vec4 texture(sampler2D map, vec2 uv) { return fx_read(map.index, uv, 0.0, true); }
vec4 texture(sampler2D map, vec2 uv, float bias) { return fx_read(map.index, uv, bias, true); }
vec4 textureLod(sampler2D map, vec2 uv, float level) { return fx_read(map.index, uv, level, false); }
vec4 textureGrad(sampler2D map, vec2 uv, vec2 dx, vec2 dy) {
    float texels = max(length(dx * fx_size_of(map)), length(dy * fx_size_of(map)));
    return textureLod(map, uv, log2(max(texels, 1.0)));
}
vec4 textureProj(sampler2D map, vec3 at) { return texture(map, at.xy / at.z); }
vec4 textureOffset(sampler2D map, vec2 uv, ivec2 by) { return texture(map, uv + vec2(by) / fx_size_of(map)); }
vec4 texelFetch(sampler2D map, ivec2 at, int level) { return fx_fetch(map.index, at, level); }
vec4 texelFetchOffset(sampler2D map, ivec2 at, int level, ivec2 by) { return texelFetch(map, at + by, level); }
// These read a cube map or a volume.
vec4 texture(sampler2D map, vec3 at) { return fx_read_around(map.index, at, 0.0, true); }
vec4 texture(sampler2D map, vec3 at, float bias) { return fx_read_around(map.index, at, bias, true); }
vec4 textureLod(sampler2D map, vec3 at, float level) { return fx_read_around(map.index, at, level, false); }
vec4 textureGrad(sampler2D map, vec3 at, vec3 dx, vec3 dy) { return textureLod(map, at, 0.0); }
vec4 texelFetch(sampler2D map, ivec3 at, int level) {
    return textureLod(map, (vec3(at) + 0.5) * exp2(float(level)) / fx_sides_of(map), float(level));
}

void fx_enter(vec2 uv, float seconds) {
    fx_here = uv;
    fx_now = seconds;
    fx_kept = 1.0;
}

// [shadertoy]
#define __VERSION__ 300
#define HW_PERFORMANCE 0
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
uniform vec3 iResolution = vec3(fx_pixels, 1.0);
uniform float iTime = fx_seconds, iGlobalTime = fx_seconds;
uniform float iTimeDelta = 1.0 / 60.0, iFrameRate = 60.0, iSampleRate = 44100.0;
uniform int iFrame = fx_frames;
uniform vec2 fx_mouse = u_mouse, fx_mouse_pixel = fx_mouse * fx_pixels;
uniform vec4 iMouse = vec4(fx_mouse_pixel, 0.0, 0.0);
uniform vec4 iDate = fx_date;
uniform float iChannelTime[4] = float[4](fx_seconds, fx_seconds, fx_seconds, fx_seconds);
uniform vec3 iChannelResolution[4] = vec3[4](
    fx_sides_of(iChannel0), fx_sides_of(iChannel1), fx_sides_of(iChannel2), fx_sides_of(iChannel3));
// A plain main() knows these by other names.
uniform float fx_frames_so_far = float(fx_frames);
uniform vec2 fx_place = fx_here, fx_from_center = (fx_here - 0.5) * fx_pixels / fx_pixels.y;
uniform vec4 fx_white = vec4(1.0);
vec4 gl_FragColor;

// [plain_entry]
vec4 fx_shade(vec2 fx_uv, float fx_time) {
    fx_begin(fx_uv, 1.0 / fx_pixels);
    fx_enter(fx_uv, fx_time);
    fx_start();
    fx_output = vec4(0.0, 0.0, 0.0, 1.0);
    main();
    return fx_kept > 0.0 ? fx_output : vec4(0.0);
}

// [shadertoy_entry]
vec4 fx_shade(vec2 fx_uv, float fx_time) {
    fx_begin(fx_uv, 1.0 / fx_pixels);
    fx_enter(fx_uv, fx_time);
    fx_start();
    vec4 fx_color = vec4(0.0, 0.0, 0.0, 1.0);
    vec2 fx_at = fx_pixel;
    mainImage(fx_color, fx_at);
    return fx_kept > 0.0 ? fx_color : vec4(0.0);
}

// [isf]
#define __VERSION__ 120
#define IMG_NORM_PIXEL(map, uv) texture(map, uv)
#define IMG_PIXEL(map, at) texture(map, (at) / fx_size_of(map))
#define IMG_THIS_PIXEL(map) texture(map, fx_here)
#define IMG_THIS_NORM_PIXEL(map) texture(map, fx_here)
#define IMG_SIZE(map) fx_size_of(map)
uniform vec2 RENDERSIZE = fx_pixels, isf_FragNormCoord = fx_here, vv_FragNormCoord = fx_here;
uniform float TIME = fx_seconds, TIMEDELTA = 1.0 / 60.0;
uniform int FRAMEINDEX = fx_frames, PASSINDEX = fx_pass_index();
uniform vec4 DATE = fx_date;
vec4 gl_FragColor;

// [isf_entry]
vec4 fx_shade(vec2 fx_uv, float fx_time) {
    fx_begin(fx_uv, 1.0 / fx_pixels);
    fx_enter(fx_uv, fx_time);
    fx_start();
    gl_FragColor = vec4(0.0);
    main();
    return fx_kept > 0.0 ? gl_FragColor : vec4(0.0);
}

// [transition]
#define __VERSION__ 100
uniform sampler2D startImage, endImage;
uniform float progress = fx_mixed, ratio = fx_pixels.x / fx_pixels.y;
vec4 getFromColor(vec2 uv) { return texture(startImage, uv); }
vec4 getToColor(vec2 uv) { return texture(endImage, uv); }

// [transition_entry]
vec4 fx_shade(vec2 fx_uv, float fx_time) {
    fx_begin(fx_uv, 1.0 / fx_pixels);
    fx_enter(fx_uv, fx_time);
    fx_start();
    vec4 fx_color = transition(fx_uv);
    return fx_kept > 0.0 ? fx_color : vec4(0.0);
}
