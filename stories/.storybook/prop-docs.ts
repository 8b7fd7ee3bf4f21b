import type { ArgTypesEnhancer } from "storybook/internal/types";

/** What react-docgen writes on a component. */
interface Documented {
  __docgenInfo?: {
    props?: Record<string, { description?: string; tsType?: { raw?: string } }>;
  };
}

/** Storybook shows a union as "union", and ignores `@default`. Both are there in the source. */
export const describeProps: ArgTypesEnhancer = ({ component, argTypes }) => {
  const props = (component as Documented | undefined)?.__docgenInfo?.props ?? {};
  return Object.fromEntries(
    Object.entries(argTypes).map(([name, argType]) => {
      const { description, tsType } = props[name] ?? {};
      const byDefault = description?.match(/@default (.+)/)?.[1];
      const table = { ...argType.table };
      if (tsType?.raw) table.type = { summary: tsType.raw.replace(/\s+/g, " ") };
      if (byDefault) table.defaultValue = { summary: byDefault };
      return [name, { ...argType, table }];
    }),
  );
};
