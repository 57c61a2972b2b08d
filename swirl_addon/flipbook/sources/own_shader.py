"""What a plan needs if its effect is a user's own shader."""

from ..plan import Plan


def with_own_shader(plan: Plan) -> Plan:
    if not plan.effect.custom:
        return plan
    from ...cache.baking import open_shader
    from ...model.custom import channels

    given, warnings = {*plan.source.images, plan.effect.frame_key}, list(plan.source.warnings)
    for _, cause in channels.lacking(plan.effect, given):
        if not any(cause in warning for warning in warnings):
            warnings.append(cause)
    return plan.with_source(open_shader=open_shader, warnings=warnings)
