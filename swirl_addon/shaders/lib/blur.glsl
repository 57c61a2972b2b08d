// SPDX-License-Identifier: MIT
// How far a blurred object's color reaches past its outline in the Depth pass. EEVEE blurs the
// finished image and leaves the depth sharp. In Cycles the depth is blurred too.
//   u_camera_dof    whether Depth of Field is on, the f-stop, and the focus distance
//   u_camera_focus  where the focus object is;  u_camera_has_focus  whether there is one
//   u_render_shutter  in frames, or 0 without Motion Blur

// EEVEE gives no Vector pass with Motion Blur on, so all outlines are allowed this speed, in frame
// heights a frame. A greater one would leave a visibly unbent band round things that stand still.
const float BLUR_SPEED = 0.16;

float blur_has_defocus() {
    return u_camera_dof.x * (1.0 - u_render_is_cycles);
}

float blur_is_on() {
    return (u_camera_dof.x + u_render_shutter) * (1.0 - u_render_is_cycles);
}

// These are in frame heights. A depth of 0 is that of a missing pass.
float blur_defocus(float depth) {
    float to_object = abs(camera_space(u_camera_focus - u_camera_position).z);
    float focus = max(u_camera_has_focus > 0.5 ? to_object : u_camera_dof.z, 1e-3);
    // This is the aperture's radius in meters. EEVEE gives an orthographic camera a 40 mm lens.
    float aperture = (camera_is_orthographic() ? 40.0 : u_camera_lens.x) * 5e-4 / max(u_camera_dof.y, 1e-3);
    float spread = abs(depth - focus) / (focus * (camera_is_orthographic() ? 1.0 : max(depth, 1e-3)));
    return depth > 0.0 ? blur_has_defocus() * aperture * camera_focal() * spread : 0.0;
}

float blur_reach(float depth) {
    // What is further away than the effect crosses the frame more slowly.
    float nearness = clamp(view_depth() / max(depth, 1e-3), 0.0, 1.0);
    return blur_defocus(depth) + (1.0 - u_render_is_cycles) * 0.5 * u_render_shutter * BLUR_SPEED * nearness;
}
