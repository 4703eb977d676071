import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useEffect, useRef } from "react";

interface Options<Item> {
  height: number; // This guess holds for a row until it has been measured.
  keyOf?: (item: Item) => string;
  overscan?: number;
  onEnd?: () => void; // It is called when the last rows come into view.
}

export function useVirtualList<Item>(items: Item[], options: Options<Item>) {
  const { height, keyOf, overscan = 8, onEnd } = options;
  const scroller = useRef<HTMLElement>(null);
  const getItemKey = useCallback(
    (index: number) => keyOf?.(items[index] as Item) ?? index,
    [items, keyOf],
  );
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => height,
    getItemKey,
    overscan,
  });
  const isAtEnd = virtualizer.getVirtualItems().at(-1)?.index === items.length - 1;
  useEffect(() => {
    if (isAtEnd) onEnd?.();
  });
  return { items, scroller, virtualizer };
}

interface Props<Item> {
  list: ReturnType<typeof useVirtualList<Item>>;
  label: string;
  className?: string;
  footer?: ReactNode;
  onScroll?: (scroller: HTMLElement) => void;
  children: (item: Item, index: number) => ReactNode;
}

// Renders only the rows that are in view, so a list may be of any length.
export function VirtualList<Item>(props: Props<Item>) {
  const { items, scroller, virtualizer } = props.list;
  return (
    <section
      ref={scroller}
      className={`scroll ${props.className ?? ""}`}
      aria-label={props.label}
      onScroll={(event) => props.onScroll?.(event.currentTarget)}
    >
      <ul className="virtual" style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ key, index, start }) => (
          <li key={key} data-index={index} ref={virtualizer.measureElement} style={{ top: start }}>
            {props.children(items[index] as Item, index)}
          </li>
        ))}
      </ul>
      {props.footer}
    </section>
  );
}
