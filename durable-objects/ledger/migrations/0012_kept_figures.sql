CREATE TABLE `kept_figures` (
	`topic` text NOT NULL,
	`key` text NOT NULL,
	`sealed` text NOT NULL,
	PRIMARY KEY(`topic`, `key`)
);
--> statement-breakpoint
-- Each write deletes the figures that were added up from its row. A topic is a word, a day, or the id of a group.
CREATE TRIGGER kept_intents_insert AFTER INSERT ON intents WHEN new.kind NOT IN ('create_payment', 'cancel_payment', 'create_invoices', 'record_payment')
BEGIN DELETE FROM kept_figures WHERE topic IN (coalesce(new.batch_id, new.id), 'open ' || coalesce(new.batch_id, new.id), iif(new.kind GLOB '*mandate*' OR new.kind GLOB '*collect*', 'mandates', 'payouts')); END;
--> statement-breakpoint
CREATE TRIGGER kept_intents_update AFTER UPDATE ON intents WHEN new.kind NOT IN ('create_payment', 'cancel_payment', 'create_invoices', 'record_payment')
BEGIN DELETE FROM kept_figures WHERE topic IN (coalesce(new.batch_id, new.id), 'open ' || coalesce(new.batch_id, new.id), iif(new.kind GLOB '*mandate*' OR new.kind GLOB '*collect*', 'mandates', 'payouts')); END;
--> statement-breakpoint
CREATE TRIGGER kept_records_insert AFTER INSERT ON records WHEN new.type <> 'payment'
BEGIN DELETE FROM kept_figures WHERE topic IN ((SELECT batch_id FROM intents WHERE id = new.intent_id), 'open ' || (SELECT batch_id FROM intents WHERE id = new.intent_id), iif(new.type IN ('payout', 'refund'), 'payouts', 'mandates'), new.intent_id); END;
--> statement-breakpoint
CREATE TRIGGER kept_records_update AFTER UPDATE ON records WHEN new.type <> 'payment'
BEGIN DELETE FROM kept_figures WHERE topic IN ((SELECT batch_id FROM intents WHERE id = new.intent_id), 'open ' || (SELECT batch_id FROM intents WHERE id = new.intent_id), iif(new.type IN ('payout', 'refund'), 'payouts', 'mandates'), new.intent_id); END;
--> statement-breakpoint
CREATE TRIGGER kept_due_work_insert AFTER INSERT ON due_work WHEN new.lane GLOB '* groups'
BEGIN DELETE FROM kept_figures WHERE topic IN ('open ' || (SELECT batch_id FROM intents WHERE id = new.subject)); END;
--> statement-breakpoint
CREATE TRIGGER kept_due_work_delete AFTER DELETE ON due_work WHEN old.lane GLOB '* groups'
BEGIN DELETE FROM kept_figures WHERE topic IN ('open ' || (SELECT batch_id FROM intents WHERE id = old.subject)); END;
--> statement-breakpoint
CREATE TRIGGER kept_payees_insert AFTER INSERT ON payees
BEGIN DELETE FROM kept_figures WHERE topic IN ('payees', 'payouts'); DELETE FROM kept_figures WHERE topic BETWEEN 'open ' AND 'open~'; END;
--> statement-breakpoint
CREATE TRIGGER kept_payees_update AFTER UPDATE ON payees
BEGIN DELETE FROM kept_figures WHERE topic IN ('payees', 'payouts'); DELETE FROM kept_figures WHERE topic BETWEEN 'open ' AND 'open~'; END;
--> statement-breakpoint
CREATE TRIGGER kept_payment_files_insert AFTER INSERT ON payment_files
BEGIN DELETE FROM kept_figures WHERE topic IN ('payouts', new.intent_id); END;
--> statement-breakpoint
CREATE TRIGGER kept_payment_files_update AFTER UPDATE ON payment_files
BEGIN DELETE FROM kept_figures WHERE topic IN ('payouts', new.intent_id); END;
--> statement-breakpoint
CREATE TRIGGER kept_collections_insert AFTER INSERT ON collections
BEGIN DELETE FROM kept_figures WHERE topic IN ('mandates'); END;
--> statement-breakpoint
CREATE TRIGGER kept_collections_update AFTER UPDATE ON collections
BEGIN DELETE FROM kept_figures WHERE topic IN ('mandates'); END;
--> statement-breakpoint
CREATE TRIGGER kept_parties_insert AFTER INSERT ON parties
BEGIN DELETE FROM kept_figures WHERE topic IN ('invoices', 'mandates'); END;
--> statement-breakpoint
CREATE TRIGGER kept_parties_update AFTER UPDATE ON parties
BEGIN DELETE FROM kept_figures WHERE topic IN ('invoices', 'mandates'); END;
--> statement-breakpoint
CREATE TRIGGER kept_parties_delete AFTER DELETE ON parties
BEGIN DELETE FROM kept_figures WHERE topic IN ('invoices', 'mandates'); END;
--> statement-breakpoint
CREATE TRIGGER kept_invoices_insert AFTER INSERT ON invoices
BEGIN DELETE FROM kept_figures WHERE topic IN ('invoices'); END;
--> statement-breakpoint
CREATE TRIGGER kept_invoices_update AFTER UPDATE OF number, customer_id, due_date, balance_cents, status ON invoices
BEGIN DELETE FROM kept_figures WHERE topic IN ('invoices'); END;
--> statement-breakpoint
CREATE TRIGGER kept_movements_insert AFTER INSERT ON movements
BEGIN DELETE FROM kept_figures WHERE topic IN (date(new.at_ms / 1000, 'unixepoch', '+2 hours')); END;
--> statement-breakpoint
CREATE TRIGGER kept_movements_update AFTER UPDATE ON movements
BEGIN DELETE FROM kept_figures WHERE topic IN (date(old.at_ms / 1000, 'unixepoch', '+2 hours'), date(new.at_ms / 1000, 'unixepoch', '+2 hours')); END;
--> statement-breakpoint
CREATE TRIGGER kept_movements_delete AFTER DELETE ON movements
BEGIN DELETE FROM kept_figures WHERE topic IN (date(old.at_ms / 1000, 'unixepoch', '+2 hours')); END;
--> statement-breakpoint
CREATE TRIGGER kept_notices_insert AFTER INSERT ON notices
BEGIN DELETE FROM kept_figures WHERE topic IN ('inbox', new.shown_id, 'open ' || new.shown_id); END;
--> statement-breakpoint
CREATE TRIGGER kept_notices_delete AFTER DELETE ON notices
BEGIN DELETE FROM kept_figures WHERE topic IN ('inbox', old.shown_id, 'open ' || old.shown_id); END;
--> statement-breakpoint
CREATE TRIGGER kept_suggestions_insert AFTER INSERT ON suggestions
BEGIN DELETE FROM kept_figures WHERE topic IN ('inbox'); END;
--> statement-breakpoint
CREATE TRIGGER kept_suggestions_delete AFTER DELETE ON suggestions
BEGIN DELETE FROM kept_figures WHERE topic IN ('inbox'); END;
