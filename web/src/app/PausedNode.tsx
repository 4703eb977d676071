import { answer, api } from "../api/client";
import { useNodeStatus } from "../api/queries";
import { Action } from "../ui/Action";
import { useRights } from "./rights";

export function PausedNode() {
  const { isAdmin } = useRights();
  if (!useNodeStatus().data?.paused) return null;
  return (
    <div className="banner" role="note">
      Troupe is paused, so queued runs do not start.
      {isAdmin && (
        <Action
          label="Resume"
          size="1"
          confirm={{
            title: "Resume Troupe?",
            description: "The runs that are queued will start.",
            submit: "Resume",
          }}
          act={() => answer(api.POST("/v1/resume")).then(() => "Troupe starts runs again.")}
        />
      )}
    </div>
  );
}
