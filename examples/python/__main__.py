import pulumi
import pulumi_kubeadm_aws as kubeadm
import pulumi_kubernetes as kubernetes

config = pulumi.Config()

cluster = kubeadm.Cluster(
    "demo",
    kubernetes_version=config.require("kubernetesVersion"),
    admin_cidrs=[config.require("adminCidr")],
    workers={"general": kubeadm.PoolArgs(count=config.get_int("workers", 2))},
    mirrors=config.get_object("mirrors"),
)

provider = kubernetes.Provider(
    "demo",
    kubeconfig=cluster.provider_kubeconfig,
    cluster_identifier=cluster.cluster_uid,
)

kubernetes.core.v1.ConfigMap(
    "greeting",
    metadata={"name": "greeting"},
    data={"text": "hello"},
    opts=pulumi.ResourceOptions(provider=provider),
)

pulumi.export("kubeconfig", cluster.kubeconfig)
pulumi.export("apiEndpoint", cluster.api_endpoint)
