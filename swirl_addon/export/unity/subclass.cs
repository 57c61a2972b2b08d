// $notice
/// <summary>A field of this type takes only this effect. One of the type SwirlEffect takes any.</summary>
[UnityEngine.ExecuteAlways]
public class $name : SwirlEffect { }
