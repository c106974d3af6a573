/** Whether this process is a component's plugin, which serves a program in any language, and not the program itself. */
export const inPlugin = /[\\/]cmd[\\/]run-plugin\b/.test(process.argv[1] ?? "");
