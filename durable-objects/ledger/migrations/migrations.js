import journal from './meta/_journal.json';
import m0000 from './0000_tables.sql';
import m0001 from './0001_append_only_chain.sql';
import m0002 from './0002_kernel.sql';
import m0003 from './0003_books.sql';
import m0004 from './0004_movements.sql';
import m0005 from './0005_invoices.sql';
import m0006 from './0006_paying.sql';
import m0007 from './0007_paystack.sql';
import m0008 from './0008_bills.sql';
import m0009 from './0009_events.sql';
import m0010 from './0010_collections.sql';
import m0011 from './0011_witness.sql';
import m0012 from './0012_kept_figures.sql';

  export default {
    journal,
    migrations: {
      m0000,
m0001,
m0002,
m0003,
m0004,
m0005,
m0006,
m0007,
m0008,
m0009,
m0010,
m0011,
m0012
    }
  }
  