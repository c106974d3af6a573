// `deletionProtection`. Protecting the Cluster itself would also forbid replacing its machines.
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";

/** One resource that runs nothing and depends on all the others, so that a destroy reaches it first. */
export class Protection {
  private covered?: pulumi.Resource[];

  /** Give it to the parent of what is to be protected. */
  readonly watch: pulumi.ResourceTransformation = ({ resource, opts }) => {
    // What opts out is replaced in ordinary runs, or is a runner's firewall rule, which `destroy --target` closes.
    if (resource instanceof pulumi.CustomResource && opts.protect !== false) this.covered?.push(resource);
    return undefined;
  };

  /** It is declared even when it is off, because Pulumi unprotects only what the program still has. */
  async cover<Made>(name: string, on: boolean, parent: pulumi.Resource, create: () => Promise<Made>): Promise<Made> {
    const covered: pulumi.Resource[] = (this.covered = []);
    const made = await create();
    this.covered = undefined;
    new command.local.Command(
      `${name}-deletion-protection`,
      {},
      { parent, ...(on && { protect: true, dependsOn: covered }) },
    );
    return made;
  }
}
