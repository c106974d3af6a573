import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, it } from "node:test";
import { generated } from "../../scripts/generate/main";

const root = join(__dirname, "../..");
const read = (file: string) => readFileSync(join(root, file), "utf8");
const prose = (file: string) => read(file).replaceAll(/^```[^]*?^```/gm, "");
const pages = readdirSync(join(root, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));

/** As GitHub makes them. */
const anchorsOf = (file: string) =>
  [...prose(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

describe("the manual", () => {
  it("has no link to a file or a heading that is not there", () => {
    const broken = ["README.md", "CHANGELOG.md", ...pages].flatMap((page) =>
      [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
        const file = path ? join(dirname(page), path) : page;
        return existsSync(join(root, file)) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : `${page} ${link}`;
      }),
    );
    assert.deepEqual(broken, []);
  });

  it("has each page in the README's table", () => {
    assert.deepEqual(
      pages.filter((page) => !read("README.md").includes(`(${page})`)),
      [],
    );
  });

  it("is at most 22,000 words, beside the generated pages", () => {
    const written = ["README.md", ...pages].filter((page) => !(page in generated));
    const words = written.flatMap((page) => read(page).match(/\S+/g)).length;
    assert.ok(words <= 22_000, `${words} words`);
  });
});
