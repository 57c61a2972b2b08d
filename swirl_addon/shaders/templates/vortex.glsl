// Vortex, a Swirl FX template. SPDX-License-Identifier: MIT

// Shadertoy's form: mainImage gives the color of one pixel.
// A uniform becomes a slider. Its comment has its default, its range and its tooltip.
uniform float twist;  // = 6.0 [-20, 20] How tightly the arms wind
uniform int arms;     // = 3 [1, 12] How many arms there are
uniform vec3 inner_color;  // = vec3(1.0, 0.9, 0.6) At the center
uniform vec3 outer_color;  // = vec3(0.4, 0.1, 0.9) At the rim

// A plain number becomes a slider when you tick it.
#define RIM 0.25

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    // From the center, and 1 at the top edge.
    vec2 p = (2.0 * fragCoord - iResolution.xy) / iResolution.y;
    float radius = length(p);
    float angle = atan(p.y, p.x);

    float wave = 0.5 + 0.5 * cos(float(arms) * angle + twist * log(radius + 0.05) + 3.14159265 * iTime);
    float light = mix(1.0, wave, smoothstep(0.0, 0.35, radius));
    float disc = 1.0 - smoothstep(1.0 - RIM, 1.0, radius);

    // The last number counts only while Alpha is set to Shader's.
    fragColor = vec4(mix(inner_color, outer_color, smoothstep(0.0, 0.7, radius)) * light * disc, disc);
}
