const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** In the reader's zone, and with the day unless it is today. */
export function Time({ of }: { of: string }) {
  const time = new Date(of);
  if (Number.isNaN(time.getTime())) return of;
  const day = time.toDateString() === new Date().toDateString() ? "" : `${DAY.format(time)}, `;
  return (
    <time dateTime={of} title={of}>
      {day + CLOCK.format(time)}
    </time>
  );
}
