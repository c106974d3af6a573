"""Security group rules. moto loses the descriptions of those that refer to a group, and cannot change them."""
from moto.ec2.exceptions import EC2ClientError, InvalidPermissionNotFoundError
from moto.ec2.models.security_groups import SecurityGroupBackend, SecurityGroupRule
from patch import patch

SecurityGroupRule.description = property(lambda self: (self.source_group or self.ip_range).get("Description"))


def identity(rule):
    peer = rule.cidr_ipv4, rule.cidr_ipv6, rule.source_group.get("GroupId"), rule.prefix_list_id
    return rule.ip_protocol, peer, None if rule.ip_protocol == "-1" else (rule.from_port, rule.to_port)


# AWS refuses a second rule that differs only in its description.
SecurityGroupRule.__eq__ = lambda self, other: identity(self) == identity(other)


@patch(SecurityGroupBackend)
def modify_security_group_rules(original, self, group_id, rules):
    original(self, group_id, {key: {"FromPort": -1, "ToPort": -1, **rule} for key, rule in rules.items()})
    for rule_id, wanted in rules.items():
        rule = self.get_security_group_from_id(group_id).get_rule(rule_id)
        if "ReferencedGroupId" in wanted:
            rule.ip_range = {}
            rule.source_group = {"GroupId": wanted["ReferencedGroupId"], "UserId": self.account_id}
        (rule.source_group or rule.ip_range)["Description"] = wanted.get("Description")


def revoke(original, self, **request):
    """The provider takes only this code to mean that a rule is gone already, as after a repeated request."""
    try:
        original(self, **request)
    except InvalidPermissionNotFoundError:
        if not request.get("security_rule_ids"):
            raise
        raise EC2ClientError("InvalidSecurityGroupRuleId.NotFound", "There is no rule with this id.")


@patch(SecurityGroupBackend)
def revoke_security_group_ingress(original, self, **request):
    revoke(original, self, **request)


@patch(SecurityGroupBackend)
def revoke_security_group_egress(original, self, **request):
    revoke(original, self, **request)
