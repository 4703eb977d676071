import { type ReactNode, useEffect, useState } from "react";

let show: (message: ReactNode) => void = () => {};

export const toast = (message: ReactNode) => show(message);

// Shows the latest message for a few seconds. Screen readers announce it.
export function Toasts() {
  const [current, setCurrent] = useState<{ message: ReactNode }>();
  useEffect(() => {
    show = (message) => setCurrent({ message });
  }, []);
  useEffect(() => {
    const timer = current && setTimeout(setCurrent, 8000, undefined);
    return () => clearTimeout(timer);
  }, [current]);
  return (
    <div className="toasts" role="status">
      {current && <div className="toast text">{current.message}</div>}
    </div>
  );
}
