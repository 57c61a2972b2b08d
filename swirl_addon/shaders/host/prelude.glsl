// SPDX-License-Identifier: MIT
// What a GPU needs round a program.

// [block]
struct SwirlBlock { vec4 slots[SLOTS]; };

// [footprint]
vec2 fx_jitter = vec2(0.0);
// A loop with no plain bound spends this, so that it cannot hang the GPU.
float fx_turns_left = 0.0;
void fx_begin(vec2 uv, vec2 to_next) { fx_turns_left = MOST_TURNS; }
bool fx_may_go_on(float turns) { return (fx_turns_left -= turns) >= 0.0; }
float fx_footprint(vec2 uv, vec2 other, float use_other) {
    vec4 near = vec4(dFdx(other), dFdy(other));
    vec4 far = vec4(dFdx(uv), dFdy(uv));
    vec4 gradients = use_other > 0.5 ? near : far;
    return max(length(gradients.xy), length(gradients.zw));
}

// [vertex]
void main() { gl_Position = vec4(position, 0.0, 1.0); }

// [unrolled]
#define FX_TAKE(index, x, y) fx_jitter = vec2(x, y) * fx_texel; sum += FX_ENTRY(uv + fx_jitter);
void main() {
    vec2 uv = gl_FragCoord.xy * fx_texel;
    vec4 sum = vec4(0.0);
    STEPS
    fx_out = sum / float(SAMPLES);
}

// [looped]
#define FX_PICK(index, x, y) if (i == index) { fx_jitter = vec2(x, y) * fx_texel; }
void main() {
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) {
        STEPS
        sum += FX_ENTRY(gl_FragCoord.xy * fx_texel + fx_jitter);
    }
    fx_out = sum / float(SAMPLES);
}
