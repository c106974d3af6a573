"""The AWS provider speaks CBOR to CloudWatch, and moto only JSON. botocore knows both."""
import functools
import io
import json
import re

import botocore.session
from botocore.parsers import JSONParser, RpcV2CBORParser
from botocore.serialize import RpcV2CBORSerializer
from werkzeug.wrappers import Request, Response

PATH = re.compile(r"/service/(GraniteServiceVersion20100801)/operation/(\w+)")


@functools.cache
def cloudwatch():
    return botocore.session.get_session().get_service_model("cloudwatch")


def encode(value, shape):
    encoded = bytearray()
    RpcV2CBORSerializer()._serialize_data_item(encoded, value, shape)
    return bytes(encoded)


def short_text(text):
    data = text.encode()[:255]
    return bytes([0x78, len(data)]) + data


def in_front_of(moto):
    def application(environ, start_response):
        called = PATH.fullmatch(environ["PATH_INFO"])
        if not called:
            return moto(environ, start_response)
        stream = io.BufferedReader(io.BytesIO(Request(environ).get_data()))
        body = json.dumps(RpcV2CBORParser().parse_data_item(stream)).encode()
        as_json = {
            **{key: value for key, value in environ.items() if key not in ("HTTP_SMITHY_PROTOCOL", "werkzeug.request")},
            **{"PATH_INFO": "/", "RAW_URI": "/", "REQUEST_URI": "/", "wsgi.input": io.BytesIO(body)},
            **{"CONTENT_TYPE": "application/x-amz-json-1.0", "CONTENT_LENGTH": str(len(body))},
            **{"HTTP_X_AMZ_TARGET": ".".join(called.groups()), "HTTP_ACCEPT": "*/*"},
        }
        reply = Response.from_app(moto, as_json)
        shape = cloudwatch().operation_model(called[2]).output_shape
        said = {"status_code": reply.status_code, "headers": dict(reply.headers), "body": reply.get_data()}
        parsed = JSONParser().parse(said, shape)
        if reply.status_code >= 300:
            error = parsed["Error"]
            data = b"\xa2" + b"".join(map(short_text, ["__type", error["Code"] or "", "message", error["Message"]]))
        else:
            del parsed["ResponseMetadata"]
            data = encode(parsed, shape) if shape else b""
        headers = {"smithy-protocol": "rpc-v2-cbor"}
        return Response(data, reply.status_code, headers, content_type="application/cbor")(environ, start_response)

    return application
