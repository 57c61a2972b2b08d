// $notice
// Paste into a Custom node. Output Type: CMOT Float $width. Inputs: $inputs.
float2 at = float2(UV.x, 1.0 - UV.y);
$body
