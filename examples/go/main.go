package main

import (
	"example.com/pulumi-kubeadm-aws/sdk/go/kubeadmaws"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"
)

func main() {
	pulumi.Run(func(ctx *pulumi.Context) error {
		cluster, err := kubeadmaws.NewCluster(ctx, "demo", &kubeadmaws.ClusterArgs{
			KubernetesVersion: config.Require(ctx, "kubernetesVersion"),
			AdminCidrs:        pulumi.StringArray{pulumi.String(config.Require(ctx, "adminCidr"))},
			Workers:           map[string]kubeadmaws.PoolArgs{"general": {Count: pulumi.IntRef(3)}},
		})
		if err != nil {
			return err
		}
		ctx.Export("kubeconfig", cluster.Kubeconfig)
		ctx.Export("apiEndpoint", cluster.ApiEndpoint)
		return nil
	})
}
