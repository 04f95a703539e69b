import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "../../scripts/lib/shell.mjs";
import { type Outcome, start } from "../support/child.js";

const env = {
  NO_COLOR: "1",
  // A git install compiles in a clone of its own; this spares it the dependencies.
  CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, "target"),
};

/** A folder in which commands run. */
export class Project {
  constructor(readonly dir: string) {}

  /** An empty project with these packages. */
  static async create(dir: string, install: string[]): Promise<Project> {
    const project = new Project(dir);
    await project.write("package.json", '{ "private": true }');
    await project.ok("npm", ["install", "--prefer-offline", ...install]);
    return project;
  }

  async write(file: string, content: string): Promise<void> {
    await mkdir(dirname(join(this.dir, file)), { recursive: true });
    await writeFile(join(this.dir, file), content);
  }

  read(file: string): Promise<string> {
    return readFile(join(this.dir, file), "utf8");
  }

  /** A copy to damage. */
  async copy(dir: string): Promise<Project> {
    await cp(this.dir, dir, { recursive: true, verbatimSymlinks: true });
    return new Project(dir);
  }

  run(program: string, args: string[], more: NodeJS.ProcessEnv = {}): Promise<Outcome> {
    return start(program, args, { cwd: this.dir, env: { ...env, ...more } }).done;
  }

  /** The output of a command that has to succeed. */
  async ok(program: string, args: string[], more?: NodeJS.ProcessEnv): Promise<string> {
    const { code, stdout, stderr } = await this.run(program, args, more);
    if (code !== 0) throw new Error(`${program} ${args.join(" ")} ended with ${code}:\n${stdout}\n${stderr}`);
    return stdout;
  }
}

export const checkout = new Project(root);

/** Commits the working tree to a new repository, so that the git install sees uncommitted work too. */
export async function gitUrl(dir: string): Promise<string> {
  const files = await checkout.ok("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter((name) => name && existsSync(join(root, name)))) {
    await cp(join(root, file), join(dir, file));
  }
  const repository = new Project(dir);
  await repository.ok("git", ["init", "--quiet"]);
  await repository.ok("git", ["add", "--all"]);
  await repository.ok("git", [
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "-qm",
    "Snapshot",
  ]);
  return `git+file://${dir}`;
}
