export interface Bar {
  name: string;
  count: number;
}

export function Bars({ bars }: { bars: Bar[] }) {
  const total = bars.reduce((sum, bar) => sum + bar.count, 0);
  return (
    <div className="grid gap-2 text-sm">
      {bars.map(({ name, count }) => (
        <div key={name} className="grid grid-cols-[4rem_1fr_auto] items-center gap-2">
          {name}
          <div
            className="h-3 rounded-sm bg-primary"
            style={{ width: `${(100 * count) / total}%` }}
          />
          {count}
        </div>
      ))}
      <p className="text-muted-foreground">{total === 1 ? "1 order" : `${total} orders`}</p>
    </div>
  );
}
