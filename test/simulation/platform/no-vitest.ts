// Bundled in place of `vitest` for the rails' stand-ins, which the workerd tests share.

export const inject = () => null;

export const expect = {
  soft: (problems: string[]) => ({
    toEqual() {
      if (problems.length > 0) throw new Error(problems.join());
    },
  }),
};
