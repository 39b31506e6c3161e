/**
 * Tells the user what happened. A {@code Reporter} listens to one connection and counts its events.
 * At a new {@code Incident} it asks the dialect for a {@code Diagnosis}, and logs it with advice as
 * a {@code ReportText}.
 */
@NullMarked
package dev.lockstep.internal.report;

import org.jspecify.annotations.NullMarked;
