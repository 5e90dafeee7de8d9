"""Serves whoever calls on the socket: the shell, and the console."""

from appliance.access.alarms import Switch
from appliance.access.console_code import new_code
from appliance.access.person import Entry
from appliance.access.records import Act, Outcome
from appliance.daemon.calibrator import Calibrator
from appliance.daemon.control import Request, Status
from appliance.daemon.keeper import Keeper
from appliance.daemon.lookout import Lookout
from appliance.daemon.views import View
from appliance.errors import HandgateError
from appliance.geometry.ailments import Ailment
from appliance.hardware.interfaces import Hardware
from appliance.store.home import Home, write_rig
from appliance.terminal.messages import Errand
from appliance.terminal.prompts import Prompt

# Under the rest are someone's hours, what they have typed, or the menu's secrets.
_PUBLIC = {
    *(Prompt.READY, Prompt.SUSPENDED, Prompt.NEEDS_CARE, Prompt.CONSENT, Prompt.NEW_PIN),
    *(Prompt.PLACE, Prompt.LIFT, Prompt.PLACE_AGAIN, Prompt.GAVE_UP, Prompt.MEASURED),
    *(Prompt.ACCEPTED, Prompt.SENT, Prompt.REJECTED, Prompt.REFUSED, Prompt.LOCKED_OUT),
    Prompt.NOT_ENROLLED,
}


class Counter:
    def __init__(self, home: Home, hardware: Hardware, keeper: Keeper, lookout: Lookout) -> None:
        self.calibrator: Calibrator | None = None
        self._home, self._hardware, self._keeper, self._lookout = home, hardware, keeper, lookout

    def answer(self, request: Request) -> Status:
        act = Act(request.by, self._hardware.clock.stamp(), request.reason)
        match request.asks:
            case "unlock":
                self._keeper.entrance.unlock_for(act)
            case "self-check":
                self._lookout.care.hurry(act.stamp.monotonic)
            case "view":
                self._lookout.note_viewer()
                return self.status(self._view(request.number))
            case "enrol" | "practise":
                self._keeper.begin(self._errand(request))
            case "cancel":
                self._keeper.cancel_errand()
            case "calibrate" | "proceed" | "keep-rig" | "drop-rig":
                self._calibrate(request, act)
        self._keeper.entrance.settle()
        return self.status()

    def status(self, view: View | None = None) -> Status:
        entrance, lookout, uplink = self._keeper.entrance, self._lookout, self._hardware.uplink
        return Status(
            camera_is_ready=lookout.vision.ready,
            camera_fault=lookout.vision.fault,
            rig_fault=lookout.rig_fault,
            ailments=self._keeper.ailments,
            verdicts=lookout.care.verdicts,
            unlocked=entrance.is_unlocked,
            unlock_period=entrance.door.stands_unlocked,
            is_open=Switch.CONTACT in entrance.door.switches,
            suspended=entrance.suspended,
            alarms=sorted(entrance.alarms),
            frames=self._hardware.frames(),
            panel_fault=uplink.fault if uplink else None,
            view=view,
        )

    def turn(self) -> None:
        if calibrator := self.calibrator:
            calibrator.poll()
            if calibrator.is_abandoned:
                self.close()
            elif not calibrator.has_the_camera:
                self._lookout.take_back()

    def close(self) -> None:
        if self.calibrator:
            self.calibrator.close()
            self.calibrator = None
            self._lookout.take_back()

    def _view(self, number: int | None) -> View:
        """Of that attempt; or live, or else of the latest."""
        attempts, shown = self._keeper.attempts, self._keeper.shown
        glimpse = self._lookout.glimpse or (self.calibrator.glimpse if self.calibrator else None)
        if not (glimpse or number) and attempts.last:
            number = attempts.last[0].number
        return View(
            shown.prompt.value,
            shown.detail if shown.prompt in _PUBLIC else "",
            attempts.picture(number) if number else glimpse,
            number,
            [*attempts.last],
            self._keeper.errand,
            self.calibrator.state if self.calibrator else None,
        )

    def _errand(self, request: Request) -> Errand:
        if self._lookout.bar or not self._lookout.vision.ready:
            raise HandgateError(self._lookout.bar or "the camera is not ready")
        if request.asks == "practise":
            return Errand(request.by)
        person = self._home.people.with_uuid(request.person or "")
        if not person or person.level > request.highest:
            raise HandgateError("their details have just been changed: try again")
        if person.entry is Entry.CARD_AND_PIN:
            raise HandgateError("they enter by card and PIN: change that first")
        code = "" if self._home.settings.household else new_code(groups=1)
        return Errand(request.by, person, request.hand or person.hand, code)

    def _calibrate(self, request: Request, act: Act) -> None:
        calibrator, lookout = self.calibrator, self._lookout
        if request.asks == "calibrate" and request.sheet:
            if lookout.bar is Ailment.CALIBRATING:
                raise HandgateError("a calibration is under way")
            self._keeper.check_free()
            self._home.journal.note(act, Outcome.CALIBRATION_BEGAN)  # it shuts hands out
            try:
                self.calibrator = Calibrator(self._hardware, lookout.rig, request.sheet)
            except OSError as error:
                raise HandgateError(f"calibration could not start: {error.strerror}") from error
            lookout.lend()  # long before the new process can ask for the camera
        elif request.asks == "drop-rig":
            self.close()
        elif calibrator and request.asks == "proceed":
            calibrator.proceed(request.number or 0)
        elif calibrator and calibrator.rig and request.asks == "keep-rig":
            if not lookout.rig_fault and (fault := self._hardware.rig_fault(calibrator.rig)):
                raise HandgateError(f"the old calibration stays, because {fault}")
            self._keeper.check_free()
            write_rig(self._home.folder, calibrator.rig, self._home.journal, act)
            self._home.matchers.use(calibrator.rig)
            self.close()
            lookout.use(calibrator.rig)
        else:
            raise HandgateError("no calibration has got that far")
