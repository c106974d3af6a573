"""moto drops the tags that are sent inside CreateBucket."""
import xmltodict
from moto.s3.responses import S3Response
from patch import patch


@patch(S3Response)
def _bucket_response_put(original, self, request, bucket_name, querystring):
    response = original(self, request, bucket_name, querystring)
    if not querystring and self.body:
        tags = xmltodict.parse(self.body, force_list=["Tag"])["CreateBucketConfiguration"].get("Tags") or {}
        self.backend.put_bucket_tagging(bucket_name, {tag["Key"]: tag["Value"] for tag in tags.get("Tag", [])})
    return response
