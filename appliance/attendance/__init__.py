"""Punches to shifts, to hours, to what payroll reads. A moment is whole seconds since 1970."""
