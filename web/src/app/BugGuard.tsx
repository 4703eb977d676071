import { ExclamationTriangleIcon } from "@radix-ui/react-icons";
import { Button } from "@radix-ui/themes";
import { Component, type ReactNode } from "react";
import { Empty } from "../ui/Page";

// React would leave the window blank after a bug, and only a class can catch one.
export class BugGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  override render() {
    if (!this.state.error) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      <Empty icon={<ExclamationTriangleIcon />} title="The page has failed" action={reload}>
        If Troupe was just upgraded, a reload helps. The error was: {this.state.error.message}
      </Empty>
    );
  }
}
