"""AssumeRoleWithWebIdentity as STS judges it. moto would give any role for any token."""
import base64
import json
import time

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from moto.cloudfront.models import cloudfront_backends
from moto.core import DEFAULT_ACCOUNT_ID
from moto.iam.models import iam_backends
from moto.s3.models import s3_backends
from moto.sts.models import sts_backends
from rights import listed, statements_of
from werkzeug.wrappers import Response

ACTION = "AssumeRoleWithWebIdentity"


class Refused(Exception):
    """With STS's code for it."""


def decoded(text):
    return base64.urlsafe_b64decode(text + "==")


def through_cloudfront(url):
    """The JSON at that address, if a distribution has the name, signs its requests, and may read the bucket."""
    host, _, key = url.removeprefix("https://").partition("/")
    s3 = s3_backends[DEFAULT_ACCOUNT_ID]["aws"]
    for distribution in cloudfront_backends[DEFAULT_ACCOUNT_ID]["aws"].distributions.values():
        if distribution.domain_name != host:
            continue
        bucket = distribution.distribution_config.origins[0].domain_name.partition(".s3")[0]
        policy = s3.get_bucket(bucket).policy
        readers = [it["Condition"]["StringEquals"]["AWS:SourceArn"] for it in statements_of(policy.decode())] if policy else []
        found = s3.get_object(bucket, key)
        if found and distribution.arn in readers:
            return json.loads(found.value)
    raise Refused("IDPCommunicationError")


def claims_of(token):
    """Of a token that is valid, with the IAM provider that vouches for its issuer."""
    head, body, signature = token.split(".")
    claims = json.loads(decoded(body))
    providers = iam_backends[DEFAULT_ACCOUNT_ID]["aws"].open_id_providers.values()
    provider = next((it for it in providers if f"https://{it.url}" == claims["iss"]), None)
    if not provider or not set(listed(claims["aud"])) & set(provider.client_id_list) or claims["exp"] < time.time():
        raise Refused("InvalidIdentityToken")
    discovery = through_cloudfront(f"{claims['iss']}/.well-known/openid-configuration")
    keys = [it for it in through_cloudfront(discovery["jwks_uri"])["keys"] if it["kid"] == json.loads(decoded(head))["kid"]]
    try:
        numbers = rsa.RSAPublicNumbers(*(int.from_bytes(decoded(keys[0][part])) for part in "en"))
        numbers.public_key().verify(decoded(signature), f"{head}.{body}".encode(), padding.PKCS1v15(), hashes.SHA256())
    except (IndexError, InvalidSignature):
        raise Refused("InvalidIdentityToken") from None
    return claims, provider


def assume(params):
    claims, provider = claims_of(params["WebIdentityToken"])
    keys = {f"{provider.url}:{name}": listed(claims[name])[0] for name in ("sub", "aud")}
    roles = [it for it in iam_backends[DEFAULT_ACCOUNT_ID]["aws"].roles.values() if it.arn == params["RoleArn"]]
    for statement in statements_of(roles[0].assume_role_policy_document) if roles else []:
        trusted = statement["Principal"].get("Federated") == provider.arn and statement["Action"] == f"sts:{ACTION}"
        if trusted and statement["Condition"]["StringEquals"].items() <= keys.items():
            sts = sts_backends[DEFAULT_ACCOUNT_ID]["aws"]
            return sts.assume_role("us-east-1", params["RoleSessionName"], params["RoleArn"], None, 3600, None)
    raise Refused("AccessDenied")


def answer(params):
    try:
        held = assume(params)
    except Refused as refusal:
        return Response(f"<ErrorResponse><Error><Code>{refusal}</Code><Message>{refusal}</Message></Error></ErrorResponse>", 403)
    end = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3600))
    parts = {"AccessKeyId": held.access_key_id, "SecretAccessKey": held.secret_access_key, "SessionToken": held.session_token}
    credentials = "".join(f"<{name}>{value}</{name}>" for name, value in {**parts, "Expiration": end}.items())
    result = f"<{ACTION}Result><Credentials>{credentials}</Credentials></{ACTION}Result>"
    return Response(f"<{ACTION}Response>{result}</{ACTION}Response>", content_type="text/xml")
