"""STS's answer to a signed GetCallerIdentity that someone else sends on, as aws-iam-authenticator does."""
import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from botocore.auth import SigV4QueryAuth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from moto.core import DEFAULT_ACCOUNT_ID
from moto.sts.models import sts_backends
from werkzeug.wrappers import Response


def signer_of(request):
    """The role's session, if botocore comes to the same signature with its keys."""
    query = request.args.to_dict()
    signature = query.pop("X-Amz-Signature", None)
    key, _, region, service, _ = query["X-Amz-Credential"].split("/")
    session = sts_backends[DEFAULT_ACCOUNT_ID]["aws"].get_assumed_role_from_access_key(key)
    signed_at = datetime.strptime(query["X-Amz-Date"], "%Y%m%dT%H%M%S%z")
    if not session or query.get("X-Amz-Security-Token") != session.session_token:
        return None
    headers = {name: request.headers.get(name, "") for name in query["X-Amz-SignedHeaders"].split(";")}
    again = AWSRequest("GET", f"https://{request.host}/?{urlencode(query)}", headers)
    again.context["timestamp"] = query["X-Amz-Date"]
    auth = SigV4QueryAuth(Credentials(key, session.secret_access_key), service, region)
    expected = auth.signature(auth.string_to_sign(again, auth.canonical_request(again)), again)
    return session if signature == expected and datetime.now(UTC) - signed_at < timedelta(minutes=15) else None


def answer(request):
    session = signer_of(request)
    if not session:
        return Response(json.dumps({"Error": {"Code": "SignatureDoesNotMatch"}}), 403)
    result = {"Account": DEFAULT_ACCOUNT_ID, "Arn": session.arn, "UserId": session.user_id}
    return Response(json.dumps({"GetCallerIdentityResponse": {"GetCallerIdentityResult": result}}))
