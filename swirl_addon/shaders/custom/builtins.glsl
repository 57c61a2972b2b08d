// SPDX-License-Identifier: MIT
// The built-in functions that Metal lacks. A user's shader gets those that it calls.

// [roundEven]
float fx_roundEven(float x) {
    float low = floor(x);
    float rest = x - low;
    return low + (rest == 0.5 ? mod(low, 2.0) : step(0.5, rest));
}
vec2 fx_roundEven(vec2 x) { return vec2(fx_roundEven(x.x), fx_roundEven(x.y)); }
vec3 fx_roundEven(vec3 x) { return vec3(fx_roundEven(x.xy), fx_roundEven(x.z)); }
vec4 fx_roundEven(vec4 x) { return vec4(fx_roundEven(x.xy), fx_roundEven(x.zw)); }

// [packUnorm2x16]
uint fx_packUnorm2x16(vec2 pair) {
    uvec2 bits = uvec2(round(clamp(pair, 0.0, 1.0) * 65535.0));
    return bits.x | (bits.y << 16u);
}

// [unpackUnorm2x16]
vec2 fx_unpackUnorm2x16(uint bits) {
    return vec2(uvec2(bits & 65535u, bits >> 16u)) / 65535.0;
}

// [packSnorm2x16]
uint fx_packSnorm2x16(vec2 pair) {
    uvec2 bits = uvec2(ivec2(round(clamp(pair, -1.0, 1.0) * 32767.0)));
    return (bits.x & 65535u) | (bits.y << 16u);
}

// [unpackSnorm2x16]
vec2 fx_unpackSnorm2x16(uint bits) {
    return max(vec2(ivec2(uvec2(bits << 16u, bits)) >> 16) / 32767.0, -1.0);
}

// [packHalf2x16]
// A half counts steps of 1/1024 of its power of two, and the steps stop shrinking at 2^-14. A count
// that rounds up to the next power carries into the exponent, and 0x7c00 is infinity.
uint fx_half_bits(float x) {
    uint bits = floatBitsToUint(x);
    uint exponent = clamp((bits >> 23u) & 255u, 113u, 143u);
    float steps = round(min(abs(x), 65536.0) * uintBitsToFloat((264u - exponent) << 23u));
    return ((bits >> 16u) & 0x8000u) | min(((exponent - 113u) << 10u) + uint(steps), 0x7c00u);
}
uint fx_packHalf2x16(vec2 pair) {
    return fx_half_bits(pair.x) | (fx_half_bits(pair.y) << 16u);
}

// [unpackHalf2x16]
float fx_half_value(uint bits) {
    uint exponent = (bits >> 10u) & 31u;
    uint fraction = bits & 1023u;
    float size = uintBitsToFloat(((exponent == 31u ? 255u : exponent + 112u) << 23u) | (fraction << 13u));
    size = exponent == 0u ? float(fraction) / 16777216.0 : size;
    return (bits & 0x8000u) == 0u ? size : -size;
}
vec2 fx_unpackHalf2x16(uint bits) {
    return vec2(fx_half_value(bits), fx_half_value(bits >> 16u));
}
