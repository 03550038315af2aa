CREATE TABLE `collections` (
	`nonce` text PRIMARY KEY NOT NULL,
	`batch` text NOT NULL,
	`code` text NOT NULL,
	`mandate_id` text NOT NULL,
	`contract_reference` text NOT NULL,
	`amount_cents` integer NOT NULL,
	`date` text NOT NULL,
	`state` text NOT NULL,
	`reason` text NOT NULL,
	`later` text,
	`created_at_ms` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `collections_by_batch` ON `collections` (`batch`);--> statement-breakpoint
ALTER TABLE `mandates` ADD `terms` text;--> statement-breakpoint
ALTER TABLE `mandates` ADD `amendment` text;