CREATE TABLE `parties` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text,
	`name_key` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `parties_nameKey_unique` ON `parties` (`name_key`);--> statement-breakpoint
CREATE TABLE `bank_accounts` (
	`id` text PRIMARY KEY NOT NULL,
	`digest` text,
	`bank` text,
	`masked_number` text,
	`sealed` text,
	`statements_until` text
);
--> statement-breakpoint
CREATE TABLE `business` (
	`id` integer PRIMARY KEY NOT NULL,
	`name` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `invoice_payments` (
	`invoice_id` text NOT NULL,
	`id` text NOT NULL,
	`method` text NOT NULL,
	`amount_cents` integer NOT NULL,
	`at_ms` integer NOT NULL,
	`seen_cents` integer DEFAULT 0 NOT NULL,
	`line_id` text,
	PRIMARY KEY(`invoice_id`, `id`)
);
--> statement-breakpoint
CREATE INDEX `invoice_payments_by_line` ON `invoice_payments` (`line_id`) WHERE "invoice_payments"."line_id" is not null;--> statement-breakpoint
CREATE TABLE `invoices` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`token` text NOT NULL,
	`number` text NOT NULL,
	`number_key` text NOT NULL,
	`customer_id` text NOT NULL,
	`due_date` text NOT NULL,
	`amount_cents` integer NOT NULL,
	`balance_cents` integer NOT NULL,
	`status` text NOT NULL,
	`owed_as_at` text,
	`intent_id` text NOT NULL,
	`link_ids` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `invoices_id_unique` ON `invoices` (`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `invoices_token_unique` ON `invoices` (`token`);--> statement-breakpoint
CREATE UNIQUE INDEX `invoices_numberKey_unique` ON `invoices` (`number_key`);--> statement-breakpoint
CREATE INDEX `invoices_unsquared` ON `invoices` (`seq`) WHERE balance_cents <> 0;--> statement-breakpoint
CREATE INDEX `invoices_overpaid` ON `invoices` (`seq`) WHERE balance_cents < 0;--> statement-breakpoint
CREATE INDEX `invoices_by_intent` ON `invoices` (`intent_id`);--> statement-breakpoint
CREATE TABLE `suggestions` (
	`line_id` text PRIMARY KEY NOT NULL,
	`candidates` text NOT NULL
);
--> statement-breakpoint
ALTER TABLE `movements` ADD `payer_account` text;--> statement-breakpoint
ALTER TABLE `movements` ADD `party_id` text;--> statement-breakpoint
ALTER TABLE `movements` ADD `line` text;--> statement-breakpoint
ALTER TABLE `drafts` ADD `imported` text;