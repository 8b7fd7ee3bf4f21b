import type { ArgTypesEnhancer } from "storybook/internal/types";

/** What react-docgen writes on a component. */
interface Documented {
  __docgenInfo?: {
    props?: Record<string, { description?: string; tsType?: { name: string; raw?: string } }>;
  };
}

/** Storybook shows a union as "union", and ignores `@default`. Both are there in the source. */
export const describeProps: ArgTypesEnhancer = ({ component, argTypes }) => {
  const props = (component as Documented | undefined)?.__docgenInfo?.props ?? {};
  return Object.fromEntries(
    Object.entries(argTypes).map(([name, argType]) => {
      const { description, tsType } = props[name] ?? {};
      if (!tsType || tsType.name === "unknown") return [name, argType];
      const byDefault = description?.match(/@default (.+)/)?.[1];
      const type = (tsType.raw ?? tsType.name).replace(/\/\*.*?\*\//gs, "").replace(/\s+/g, " ");
      const table = {
        ...argType.table,
        type:
          type.length > 80
            ? { summary: `${type.slice(0, 40)}…`, detail: tsType.raw }
            : { summary: type },
        ...(byDefault && { defaultValue: { summary: byDefault } }),
      };
      return [name, { ...argType, table }];
    }),
  );
};
